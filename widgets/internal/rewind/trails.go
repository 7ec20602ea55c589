package rewind

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/gamebook/gamebook/internal/drawing"
	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/actor"
	"github.com/gamebook/gamebook/widgets/internal/knobs"
	"github.com/gamebook/gamebook/widgets/internal/pretty"
	"github.com/gamebook/gamebook/widgets/internal/rewind/clone"
	"github.com/gamebook/gamebook/widgets/internal/rewind/film"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

const (
	trailLength = 2 * time.Second
	trailStride = 100 * time.Millisecond
	// trailBudget cuts the trail of a slow game short, so that knobs stay quick.
	trailBudget = 250 * time.Millisecond
	// maxTrailTabs is how many private views get trails.
	maxTrailTabs = 8
)

// trails are the scenes to come.
type trails struct {
	on, stale bool
	// byOrigin has, for each private view and under "" for the shared one, the
	// scenes of each picture.
	byOrigin map[string][][]*drawing.List
	drawn    map[sceneOf]trailed // since an actor draws again after every question
	remark   string
}

type trailed struct{ scene, withTrail *drawing.List }

// A sceneOf is the place of a scene in a view.
type sceneOf struct {
	origin string
	index  int
}

// SetTrails turns trails on or off.
func (r *Recorder) SetTrails(on bool) error {
	return r.do(func() error {
		r.trails = trails{on: on, stale: true}
		return nil
	})
}

// Overlay implements inside.Observer.
func (r *Recorder) Overlay(shared []tree.Picture, own map[string]tree.Picture) ([]tree.Picture, map[string]tree.Picture) {
	if r.pause == nil || !r.trails.on {
		return shared, own
	}
	if r.trails.stale {
		origins := slices.Sorted(maps.Keys(own))
		r.foresee(append(origins[:min(len(origins), maxTrailTabs)], ""))
	}
	shared, own = slices.Clone(shared), maps.Clone(own)
	for i, p := range shared {
		shared[i] = r.trails.over(p, "")
	}
	for origin, p := range own {
		own[origin] = r.trails.over(p, origin)
	}
	return shared, own
}

func (t *trails) over(p tree.Picture, origin string) tree.Picture {
	index := -1
	return p.MapScenes(func(scene *drawing.List) *drawing.List {
		index++
		var toCome []*drawing.List
		for _, scenes := range t.byOrigin[origin] {
			if index < len(scenes) {
				toCome = append(toCome, scenes[index])
			}
		}
		if toCome == nil {
			return scene
		}
		key := sceneOf{origin, index}
		if !t.drawn[key].scene.Equal(scene) {
			t.drawn[key] = trailed{scene, film.Trail(scene, toCome)}
		}
		return t.drawn[key].withTrail
	})
}

// foresee plays a copy of the present on, and keeps some of its pictures.
func (r *Recorder) foresee(origins []string) {
	p, hadRemark := r.pause, r.trails.remark != ""
	r.trails = trails{on: true, byOrigin: map[string][][]*drawing.List{}, drawn: map[sceneOf]trailed{}}
	if w := p.world(); p.position < r.end() {
		if _, err := r.copier.Detach(&w); err == nil {
			generator := r.env.Generator
			defer func() { r.env.Generator = generator }()
			ahead := p.player
			ahead.handler, ahead.handled, ahead.standing = new(w.state.(actor.Handler)), nil, slices.Clone(p.standing)
			ahead.Feeds, ahead.Ticks, ahead.Timers, ahead.isCopy = slices.Clone(p.Feeds), slices.Clone(p.Ticks), w.timers, true
			ahead.panicked = func(value any) { r.trails.remark = fmt.Sprint("The trail ends at a panic: ", pretty.Value(value)) }
			scope.Quietly(func() { ahead.run(func() { r.playAhead(&ahead, origins) }) })
		}
	}
	if hadRemark || r.trails.remark != "" {
		r.tell()
	}
}

func (r *Recorder) playAhead(ahead *player, origins []string) {
	p, start := r.pause, time.Now()
	edit := func(e *entry) {
		if ahead.edit(e) {
			knobs.Reapply(e.revision.knobs, func(variable any) any { return clone.Counterpart(variable, *r.handler, *ahead.handler) })
		}
	}
	if p.editIsDue {
		edit(r.entry(p.position))
	}
	until := r.entry(p.position).shown + trailLength
	for n := p.position + 1; n <= r.end() && r.trails.remark == "" && time.Since(start) < trailBudget; n++ {
		e := r.entry(n)
		if ahead.step(n, e) != nil {
			return
		}
		edit(e)
		// Pictures are taken at fixed times, so that they stay put while time is dragged.
		isLast := n == r.end() || r.entry(n+1).shown > until
		if n == r.end() || r.entry(n+1).shown/trailStride > e.shown/trailStride {
			for _, origin := range origins {
				ahead.guard(func() {
					r.trails.byOrigin[origin] = append(r.trails.byOrigin[origin], scenesOf(*ahead.handler, origin))
				})
			}
		}
		if isLast {
			return
		}
	}
}

// scenesOf returns those of a tab's private view, or with no origin of the shared one.
func scenesOf(state any, origin string) []*drawing.List {
	var view any
	if viewer, ok := state.(actor.PrivateViewer); ok && origin != "" {
		view = viewer.ViewFor(widgets.Origin(origin))
	}
	if viewer, ok := state.(actor.Viewer); ok && view == nil {
		view = viewer.View()
	}
	if view == nil {
		return nil
	}
	return tree.Capture(view).Scenes()
}
