package play

import "crypto/rand"

// An Identity makes a page the same to its guests each time that it is opened.
type Identity struct {
	// Token is in the link, and the guests' origins are made from Secret.
	Token, Secret string
}

// NewIdentity returns one that nobody can guess.
func NewIdentity() Identity { return Identity{rand.Text(), rand.Text()} }

// Addr returns the HOST:PORT on which the page's server listens.
func (p *Page) Addr() string { return p.site.listener.Addr().String() }
