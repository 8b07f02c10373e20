package dashboard

import (
	"cmp"

	"descent/engine/dataset"
	"descent/tui/picture"
	"descent/tui/screen"
)

// Picture is of what the charts show. It must not be called while the screen runs.
func (d *Dashboard) Picture() picture.Picture { return pictureOf(d.refresh(screen.Display{})) }

func pictureOf(v *view) picture.Picture {
	return picture.Picture{Plot: v.plot(), Problem: v.problem, Optimum: v.optimum.value}
}

func (d *Dashboard) writePicture(v *view, _ string) {
	const usualName = "descent.svg"
	d.message = "drawing…"
	shown, like := pictureOf(v), cmp.Or(d.pictures, usualName)
	v.jobs.start(func() func() {
		path, err := shown.WriteNew(v.jobs.ctx, like)
		text := "wrote " + path
		if err != nil {
			text = "no picture: " + err.Error()
		}
		return func() { d.message = dataset.Printable(text) }
	})
}
