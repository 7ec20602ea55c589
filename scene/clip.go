package scene

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/gamebook/gamebook/internal/assets"
	"github.com/gamebook/gamebook/internal/assets/aseprite"
)

// A Clip is a sprite's animation. It is plain data, and the zero Clip shows nothing.
type Clip struct {
	frames []clipFrame
	loops  bool
}

type clipFrame struct {
	cut          cut
	offset, size Vec // of the cut in the sprite, and of the sprite
	until        time.Duration
}

// LoadClips reads the JSON that Aseprite exports with a sprite sheet, from the
// notebook's folder. It returns a clip for each tag, and under "" one of all frames.
func LoadClips(name string) (map[string]Clip, error) {
	sheet, err := aseprite.Load(name, assets.Load)
	if err != nil {
		return nil, fmt.Errorf("scene: %w", err)
	}
	clips := map[string]Clip{}
	for name, tag := range sheet.Tags {
		clip := Clip{loops: tag.Loops}
		for _, f := range tag.Frames {
			clip.frames = append(clip.frames, clipFrame{
				cut{sheet.Image, f.Frame.X, f.Frame.Y, f.Frame.W, f.Frame.H},
				Vec{f.SpriteSourceSize.X, f.SpriteSourceSize.Y}, Vec{f.SourceSize.W, f.SourceSize.H},
				clip.Length() + time.Duration(f.Duration)*time.Millisecond,
			})
		}
		clips[name] = clip
	}
	return clips, nil
}

// Length returns how long the clip takes to play once.
func (c Clip) Length() time.Duration {
	if len(c.frames) == 0 {
		return 0
	}
	return c.frames[len(c.frames)-1].until
}

// A Pose is a clip as it looks at a Time after its start. The other fields are those
// of a [Sprite]. A clip loops, unless its tag has a number of repeats: it then stays at its end.
type Pose struct {
	Clip         Clip
	Time         time.Duration
	X, Y, W, H   float64
	FlipX, FlipY bool
	Transparency float64
}

// Render draws the frame.
func (p Pose) Render(c *Canvas) {
	frames, at := p.Clip.frames, max(0, p.Time)
	if len(frames) == 0 {
		return
	}
	if p.Clip.loops {
		at %= p.Clip.Length()
	}
	i, _ := slices.BinarySearchFunc(frames, at, func(f clipFrame, at time.Duration) int { return cmp.Compare(f.until-1, at) })
	f := frames[min(i, len(frames)-1)]
	w, h := cmp.Or(p.W, f.size.X), cmp.Or(p.H, f.size.Y)
	if p.FlipX {
		f.offset.X = f.size.X - f.offset.X - f.cut.w
	}
	if p.FlipY {
		f.offset.Y = f.size.Y - f.offset.Y - f.cut.h
	}
	kx, ky := max(w, -w)/f.size.X, max(h, -h)/f.size.Y
	c.sprite(f.cut, min(p.X, p.X+w)+kx*f.offset.X, min(p.Y, p.Y+h)+ky*f.offset.Y, kx*f.cut.w, ky*f.cut.h, flipsOf(p.FlipX, p.FlipY), p.Transparency)
}
