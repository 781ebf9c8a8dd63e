package chart

import (
	"image/color"
	"io"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"
)

// Okabe and Ito's, which colour-blind readers can tell apart.
var colours = []color.RGBA{{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255}, {230, 159, 0, 255}}

type chart struct {
	title, caption string
	x, y           axis
	series         []series
}

type series struct {
	name   string
	points plotter.XYs
}

type axis struct {
	label  string
	log    bool
	format func(float64) string
}

// apply widens the axis to whole powers of ten, or tenths, and puts a tick at each.
func (a axis) apply(to *plot.Axis) {
	step, value := func(v float64) float64 { return v * 10 }, func(s float64) float64 { return s / 10 }
	if a.log {
		to.Scale, step, value = plot.LogScale{}, math.Log10, func(s float64) float64 { return math.Pow(10, s) }
	}
	low := math.Floor(step(to.Min) + 1e-9)
	high := max(math.Ceil(step(to.Max)-1e-9), low+1)
	var ticks plot.ConstantTicks
	for s := low; s <= high; s++ {
		ticks = append(ticks, plot.Tick{Value: value(s), Label: a.format(value(s))})
	}
	to.Label.Text, to.Min, to.Max, to.Tick.Marker = a.label, value(low), value(high), ticks
}

func (c chart) writeSVG(out io.Writer) error {
	p, grid := plot.New(), plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{Y: 221}, color.Gray{Y: 221}
	p.Add(grid)
	for i, s := range c.series {
		line, marks, err := plotter.NewLinePoints(s.points)
		if err != nil {
			return err
		}
		line.Color, marks.Color = colours[i%len(colours)], colours[i%len(colours)]
		line.Width, marks.Radius, marks.Shape = 1.5, 4, draw.CircleGlyph{}
		p.Add(line, marks)
		last := s.points[len(s.points)-1]
		p.Legend.Add(s.name+": "+c.y.format(last.Y)+" at "+c.x.format(last.X), line, marks)
	}
	c.x.apply(&p.X)
	c.y.apply(&p.Y)
	p.Title.Text, p.Title.Padding = c.title+"\n"+c.caption, 10
	p.Legend.Top, p.Legend.Left, p.Legend.XOffs, p.Legend.YOffs = true, true, 8, -4
	svg, err := p.WriterTo(615, 360, "svg")
	if err == nil {
		_, err = svg.WriteTo(out)
	}
	return err
}
