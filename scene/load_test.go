package scene_test

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/gamebook/gamebook/internal/assets/assetstest"
	"github.com/gamebook/gamebook/scene"
)

const (
	plainData = `"data": [2, 0, 2684354565, 11]`
	level     = `{"orientation": "orthogonal", "width": 2, "height": 2, "tilewidth": 10, "tileheight": 10,
"tilesets": [{"firstgid": 1, "source": "../sets/a.tsx"}, {"firstgid": 7, "source": "b.tsj"}],
"layers": [{"type": "group", "offsetx": 3, "parallaxx": 0.5, "layers": [
	{"type": "tilelayer", "name": "ground", "width": 2, "height": 2, ` + plainData + `},
	{"type": "objectgroup", "name": "things", "objects": [
		{"id": 1, "gid": 2147483659, "x": 5, "y": 40, "width": 20, "height": 30, "properties": [{"name": "worth", "type": "int", "value": 5}]},
		{"id": 2, "class": "path", "polyline": [{"x": 0, "y": 0}, {"x": 4, "y": 2}]}]}]}]}`
)

func loadLevel(t *testing.T, oldAndNew ...string) (scene.Map, error) {
	assetstest.Folder(t, "maps/level.tmj", strings.NewReplacer(oldAndNew...).Replace(level),
		"sets/a.tsx", `<tileset tilewidth="10" tileheight="10" margin="1" spacing="2" tilecount="6" columns="3"><image source="a.png"/></tileset>`,
		"maps/b.tsj", `{"tiles": [{"id": 4, "type": "tree", "image": "tree.png", "imagewidth": 20, "imageheight": 30}]}`)
	return scene.LoadMap("maps/level.tmj")
}

func TestLoadMap(t *testing.T) {
	var packed bytes.Buffer
	zipper := zlib.NewWriter(&packed)
	if err := errors.Join(binary.Write(zipper, binary.LittleEndian, []uint32{2, 0, 2684354565, 11}), zipper.Close()); err != nil {
		t.Fatal(err)
	}
	for _, data := range []string{plainData, fmt.Sprintf(`"encoding": "base64", "compression": "zlib", "data": %q`, base64.StdEncoding.EncodeToString(packed.Bytes()))} {
		m, err := loadLevel(t, plainData, data, `{"orientation"`, "\uFEFF"+`{"orientation"`)
		if err != nil {
			t.Fatal(err)
		}
		if got, want := fmt.Sprint(m.Layer("ground").Rows), fmt.Sprint([][]int{{1, -1}, {4 + scene.FlipX + scene.FlipDiagonal, 10}}); got != want {
			t.Errorf("the rows are %s, want %s", got, want)
		}
		expectSprites(t, m, "at 0 0 by 1 1 of 13 1", "at 10 10 by -1 1 matrix of 13 13", "at 10 -10 by 1 1 of 0 0")
		expectSprites(t, scene.All(m.Objects), "at 28 10 by -1 1 of 0 0")
		if tree, path := m.Objects[0], m.Objects[1]; tree.Class != "tree" || tree.Properties["worth"] != 5.0 || path.Class != "path" || path.Points[1].X != 4 {
			t.Errorf("the objects are %+v", m.Objects)
		}
		svg := scene.SVG(scene.New(100, 60, scene.Camera{X: 20, Objects: []scene.Renderer{m}}))
		for _, want := range []string{`"sets/a.png"`, `"maps/tree.png"`, `data-tiles="" transform="translate(13 0)"`} {
			if !strings.Contains(svg, want) {
				t.Errorf("no %s in %s", want, svg)
			}
		}
	}
}

func TestLoadMapNamesWhatItCannotRead(t *testing.T) {
	for _, c := range [][3]string{
		{"orthogonal", "isometric", "isometric maps are not supported"},
		{`"tilesets"`, `"infinite": true, "tilesets"`, "infinite maps"},
		{plainData, `"encoding": "base64", "compression": "zstd", "data": ""`, `layer "ground": zstd`},
		{`"id": 2,`, `"id": 2, "template": "a.tx",`, "object 2 is from a template"},
		{", 11]", ", 8]", "tile 8 is in no tile set"},
		{", 11]", "]", "not 2×2 tiles"},
		{`"ground", "width": 2`, `"ground", "width": 9000000000`, "past the limit"},
		{"../sets/a.tsx", "../../a.tsx", "outside the notebook's folder"},
		{"b.tsj", "c.tsj", "maps/c.tsj: there is no such file"},
		{`"layers": [{`, `"layers" [{`, "line 3 is not JSON"},
		{level, "<map/>", "save it as a JSON map"},
	} {
		if _, err := loadLevel(t, c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) || !strings.Contains(err.Error(), "maps/level.tmj") {
			t.Errorf("got %v, want %q", err, c[2])
		}
	}
}

func TestLoadClips(t *testing.T) {
	frame := func(name string, x, ms int) string {
		return fmt.Sprintf(`%q: {"frame": {"x": %d, "y": 0, "w": 4, "h": 8}, "spriteSourceSize": {"x": 1, "y": 2}, "sourceSize": {"w": 10, "h": 10}, "duration": %d}`, name, x, ms)
	}
	export := `{"frames": {` + frame("a 9", 0, 100) + "," + frame("a 10", 4, 200) + "," + frame("a 11", 8, 100) + `}, "meta": {"image": "a.png", "frameTags": [
		{"name": "back", "from": 1, "to": 2, "direction": "reverse"}, {"name": "bob", "to": 2, "direction": "pingpong"},
		{"name": "twice", "to": 2, "direction": "pingpong_reverse", "repeat": "2"}]}}`
	assetstest.Folder(t, "a.json", export, "turned.json", strings.Replace(export, `"duration"`, `"rotated": true, "duration"`, 1),
		"long.json", strings.Replace(export, `"to": 2`, `"to": 3`, 1), "other.json", "{}")
	clips, err := scene.LoadClips("a.json")
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"": "04480448", "back": "84484484", "bob": "04484404", "twice": "84404488"} {
		got := ""
		for i := range 8 {
			got += strings.Fields(spritesIn(scene.Pose{Clip: clips[name], Time: time.Duration(i) * 100 * time.Millisecond})[0])[7]
		}
		if got != want {
			t.Errorf("%q plays %s, want %s", name, got, want)
		}
	}
	expectSprites(t, scene.Pose{Clip: clips[""], W: 20, FlipX: true}, "at 18 2 by -2 1 of 0 0")
	for name, want := range map[string]string{"turned.json": "frame 0 is rotated", "long.json": `tag "back"`, "other.json": "no frames"} {
		if _, err := scene.LoadClips(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}
