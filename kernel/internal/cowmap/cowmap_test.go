package cowmap

import (
	"maps"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestClonesAreApart(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	all, models := []*Map[int]{{}}, []map[string]int{{}}
	for range 200 {
		from := random.IntN(len(all))
		m, model := all[from].Clone(), maps.Clone(models[from])
		for value := range 50 {
			key := strconv.Itoa(random.IntN(300))
			if value%3 == 0 {
				m.Delete(key)
				delete(model, key)
			} else {
				m.Set(key, value)
				model[key] = value
			}
		}
		all, models = append(all, m), append(models, model)
	}
	for i, m := range all {
		if got := maps.Collect(m.All()); !maps.Equal(got, models[i]) || m.Get("7") != models[i]["7"] {
			t.Fatalf("version %d is %v, want %v", i, got, models[i])
		}
	}
}
