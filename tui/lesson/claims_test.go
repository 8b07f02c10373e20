package lesson

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"descent/engine"
	"descent/engine/analyze"
	"descent/engine/history"
	"descent/engine/kernel"
	"descent/engine/problem"
	"descent/engine/train"
	"descent/tui/flags"
	"descent/tui/look"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A shown is a scene with its race standing at it. Lanes are numbered from 1, as in captions.
type shown struct {
	*testing.T
	Scene
	problem *problem.Problem
	race    engine.Snapshot
	caption string
}

// play runs a lesson, and returns each of its scenes as it is shown.
func play(t *testing.T, l *Lesson) (scenes []shown) {
	t.Helper()
	p := must(problem.Load(t.Context(), l.Spec, nil, nil))
	lineup := must(engine.Lineup(p))
	if err := l.Check(p, lineup); err != nil {
		t.Fatal(err)
	}
	take := func(now engine.Snapshot) {
		for _, i := range l.ScenesAt(now) {
			if i == len(scenes) {
				scenes = append(scenes, shown{T: t, Scene: l.Scenes[i], problem: p, race: now, caption: l.Caption(i, p, now, look.Theme{})})
			}
		}
	}
	take(engine.Run(t.Context(), p, l.Stage(lineup), train.PerStep, take))
	if len(scenes) != len(l.Scenes) {
		t.Fatalf("%d of %d scenes were shown", len(scenes), len(l.Scenes))
	}
	return scenes
}

// claim wants the caption to have some words, and what they say to be true.
func (s shown) claim(words string, holds bool) {
	s.Helper()
	if !strings.Contains(s.caption, words) {
		s.Errorf("at %s, no %q in: %s", s.Place(), words, s.caption)
	} else if !holds {
		s.Errorf("at %s, it is false that %q", s.Place(), words)
	}
}

func (s shown) lane(n int) *train.Lane { return &s.race.Lanes[n-1] }
func (s shown) loss(n int) float64     { return s.lane(n).Curve.Last().TrainLoss }
func (s shown) at(n int) [2]float64    { return s.lane(n).Curve.Last().At }
func (s shown) step(n int) *analyze.Inspection {
	return analyze.Inspect(s.Context(), s.problem, *s.lane(n))
}
func (s shown) optimum() *analyze.Optimum { return analyze.FindOptimum(s.Context(), s.problem) }

func (s shown) rises(n int) int {
	rises, _ := s.lane(n).Rises()
	return rises
}

// path is the part of a lane's path that the scene draws.
func (s shown) path(n int) history.Series {
	return slices.DeleteFunc(slices.Clone(s.lane(n).Curve), func(p history.Point) bool { return s.Clock.Of(p) < s.Since })
}

// onPlateau reports whether a lane is still worse than guessing the mean.
func (s shown) onPlateau(n int) bool { return s.loss(n) > 2*s.problem.Baseline }

// instead runs other lanes on the scene's problem, to the end of its budget.
func (s shown) instead(lanes ...string) []train.Lane {
	p := *s.problem
	p.Spec.Lanes = lanes
	return engine.Run(s.Context(), &p, must(engine.Lineup(&p)), train.PerStep, nil).Lanes
}

// elsewhere is the path of the first lane of another race.
func (s shown) elsewhere(args ...string) history.Series {
	w := must(flags.ParseWatch(args))
	p := must(problem.Load(s.Context(), w.Spec(w.Problem), nil, nil))
	return engine.Run(s.Context(), p, must(engine.Lineup(p)), train.PerStep, nil).Lanes[0].Curve
}

func near(got, want, tolerance float64) bool { return math.Abs(got-want) <= tolerance }

func distance(a, b [2]float64) float64 { return floats.Distance(a[:], b[:], 2) }

func along(path history.Series, axis int) (values []float64) {
	for _, p := range path {
		values = append(values, p.At[axis])
	}
	return values
}

func moves(values []float64) []float64 {
	return floats.SubTo(make([]float64, len(values)-1), values[1:], values[:len(values)-1])
}

func signChanges(values []float64) (changes int) {
	for i := 1; i < len(values); i++ {
		if values[i-1]*values[i] < 0 {
			changes++
		}
	}
	return changes
}

func turns(path history.Series, axis int) int { return signChanges(moves(along(path, axis))) }

func sizes(values []float64) (all []float64) {
	for _, value := range values {
		all = append(all, math.Abs(value))
	}
	return all
}

func meanGap(path history.Series, lowest float64) (gap float64) {
	for _, p := range path {
		gap += (p.TrainLoss - lowest) / float64(len(path))
	}
	return gap
}

// shareInside is the share of a path that reaches no further than another in any direction.
func shareInside(inner, outer history.Series) float64 {
	const directions = 32
	inside := slices.Clone(inner)
	for i := range directions {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / directions)
		reach := func(p history.Point) float64 { return cos*p.At[0] + sin*p.At[1] }
		furthest := math.Inf(-1)
		for _, p := range outer {
			furthest = max(furthest, reach(p))
		}
		inside = slices.DeleteFunc(inside, func(p history.Point) bool { return reach(p) > furthest })
	}
	return float64(len(inside)) / float64(len(inner))
}

func spread(path history.Series) float64 {
	return math.Sqrt(stat.Variance(along(path, 0), nil) + stat.Variance(along(path, 1), nil))
}

// claims has a test for each scene of each built-in lesson.
var claims = map[string][]func(s shown){
	"steps": {
		func(s shown) {
			s.claim("one pass over the 64 rows", s.problem.TrainRows == 64)
			s.claim("from 64 rows in full, 1 in stochastic and 8 in mini-batch", s.lane(3).StepsPerEpoch() == 8)
		},
		func(s shown) {
			s.claim("full has taken 1 step, mini-batch 8 and stochastic 64", s.lane(2).Now.Rows == 64)
			s.claim("the lane with the most is far ahead", s.loss(2) < min(s.loss(1), s.loss(3))/5)
		},
		func(s shown) {
			s.claim("192 small steps stochastic is close to the minimum", s.loss(2) < 1.1*s.optimum().Loss)
			s.claim("others are still on the plateau", s.onPlateau(1) && s.onPlateau(3))
		},
		func(s shown) {
			leaves := func(n int) history.Point {
				curve := s.lane(n).Curve
				return curve[slices.IndexFunc(curve, func(p history.Point) bool { return p.TrainLoss < s.problem.Baseline })]
			}
			s.claim("mini-batch has followed", s.loss(3) < 2*s.optimum().Loss)
			s.claim("about as many steps as stochastic", near(float64(leaves(3).Step)/float64(leaves(2).Step), 1, 0.15))
			s.claim("about 8 times the epochs", near(leaves(3).Epoch/leaves(2).Epoch, 8, 1))
		},
		func(s shown) {
			s.claim("every row 30 times", s.lane(1).Now.Rows == 30*64 && s.lane(2).Now.Rows == 30*64 && s.lane(3).Now.Rows == 30*64)
			s.claim("runs the wrong way", s.at(1)[0] < 0 && s.optimum().Params[0] > 0)
		},
	},
	"points": {
		func(s shown) {
			fit := analyze.NewGauge(s.problem)
			s.claim("left point pulls the curve down, and the right one pulls it up", fit.Predict(0.5) > 0.2 && fit.Predict(2.5) < 0.9)
			s.claim("stochastic listens to one point at a time, and full to both", s.lane(1).Batch() == 1 && s.lane(2).Batch() == 2)
		},
		func(s shown) {
			in := s.step(1)
			at := s.problem.At(s.Context(), in.Before.Theta)
			left, right := slices.Clone(at.Gradient([]int32{0})), slices.Clone(at.Gradient([]int32{1}))
			s.claim("pull against each other", floats.Dot(left, right) < -0.7*floats.Norm(left, 2)*floats.Norm(right, 2))
			s.claim("true gradient is their average", near(in.TrueGradient[0], (left[0]+right[0])/2, 1e-12))
			s.claim("obeys just one", floats.EqualApprox(in.Gradient, right, 1e-12))
		},
		func(s shown) {
			in := s.step(1)
			s.claim("helped one point and harmed the other more, so the loss rose", in.Better == 1 && in.Worse == 1 && in.LossAfter > in.LossBefore)
		},
		func(s shown) {
			s.claim("stochastic zigzags", turns(s.path(1), 0) == len(s.path(1))-2)
			s.claim("its path is smooth", turns(s.path(2), 0)+turns(s.path(2), 1) == 0)
		},
		func(s shown) {
			s.claim("rose in 18 of its 40 steps, and yet it falls", s.loss(1) < s.problem.Start.TrainLoss/10)
			s.claim("full fell in every step", s.rises(2) == 0)
		},
	},
	"noise": {
		func(s shown) {
			for _, batch := range []int{2, 16, 64} {
				ratio := analyze.GradientNoise(s.problem, batch) / analyze.GradientNoise(s.problem, 1)
				s.claim("the error falls as 1/√B", near(ratio*math.Sqrt(float64(batch)), 1, 0.12))
			}
		},
		func(s shown) { s.claim("one row of the 1,024, and is sent well away", s.step(1).Angle() > 45) },
		func(s shown) {
			s.claim("64 rows. Their errors mostly cancel, and its arrow lies close", s.step(4).Angle() < 15)
		},
		func(s shown) {
			s.claim("full glides", s.rises(5) == 0 && turns(s.path(5), 0) <= 1)
			aside := floats.SubTo(make([]float64, len(s.path(1))), along(s.path(1), 0), along(s.path(5), 0))
			s.claim("B=1 swings from side to side", signChanges(aside) >= 4 && turns(s.path(1), 0) > len(aside)/4)
		},
		func(s shown) {
			s.claim("B=2 swings less", spread(s.path(2)) < 0.8*spread(s.path(1)))
			s.claim("inside that of B=1", shareInside(s.path(2), s.path(1)) > 0.98)
		},
		func(s shown) {
			lowest := s.optimum().Loss
			floor := func(n int) float64 { return meanGap(s.lane(n).Curve.Since(1000), lowest) }
			s.claim("noise sets a floor", floor(1) > meanGap(s.lane(1).Curve.Since(500).Until(1000), lowest)/2)
			s.claim("The larger the batch, the lower", floor(1) > floor(2) && floor(2) > floor(3) && floor(3) > floor(4) && floor(4) > floor(5))
		},
	},
	"budgets": {
		func(s shown) {
			s.claim("Of 41,000 digits, full takes all", s.lane(1).Batch() == 41000 && s.lane(2).Batch() == 1)
			s.claim("mini-batch a third", s.lane(3).StepsPerEpoch() == 3)
		},
		func(s shown) {
			s.claim("only 500 steps, brief looks hopeless", s.lane(4).Curve.Last().TestError > 0.8)
			s.claim("the same method", s.lane(2).Curve.Last().TestError < 0.1 && s.lane(4).Batch() == 1)
		},
		func(s shown) {
			recent := train.Lane{Curve: s.step(2).Recent}
			rises, of := recent.Rises()
			s.claim("goes up as well as down", rises > of/4 && rises < 3*of/4)
			s.claim("falls only in the long run", s.loss(2) < s.lane(2).Epochs[2].TrainLoss)
		},
		func(s shown) {
			st := analyze.StandingsOf(s.race.Lanes)
			s.claim(": stochastic (3).", st.Reached[1].Epoch < min(st.Reached[0].Epoch, st.Reached[2].Epoch))
			s.claim("gives stochastic the most updates", s.lane(2).StepsPerEpoch() > s.lane(3).StepsPerEpoch())
			for n := 1; n <= 3; n++ { // the rates suit the lanes
				spec := s.lane(n).Spec
				for _, rival := range s.instead(spec.WithRate(spec.Rate()/2).String(), spec.WithRate(spec.Rate()*2).String()) {
					for _, p := range rival.Epochs[:int(st.Reached[n-1].Epoch)] {
						if p.TrainLoss <= st.Loss {
							s.Errorf("%s gets to the bar sooner", rival.Spec)
						}
					}
				}
			}
		},
		func(s shown) {
			st := analyze.StandingsOf(s.race.Lanes)
			s.claim("The fewest steps: full (7).", st.Reached[0].Step < min(st.Reached[1].Step, st.Reached[2].Step))
			s.claim("41,000 steps of stochastic", s.lane(2).StepsPerEpoch() == 41000)
		},
		func(s shown) {
			st, verdict := analyze.StandingsOf(s.race.Lanes), "too close to call"
			for i, l := range s.race.Lanes {
				if st.Leads(i, problem.Time) {
					verdict = l.Spec.Name + " (" + look.Seconds(st.Reached[i].Seconds)
				}
			}
			s.claim("as measured just now: "+verdict, len(st.Reached) == 3)
		},
	},
	"momentum": {
		func(s shown) {
			s.claim("start on a plateau, and step on one point", s.onPlateau(1) && s.lane(1).Batch()+s.lane(2).Batch()+s.lane(3).Batch() == 3)
			s.claim("nine tenths", s.lane(2).Spec.Keys["gamma"] == 0.9 && s.lane(3).Spec.Keys["gamma"] == 0.9)
		},
		func(s shown) {
			in := s.step(2)
			s.claim("carries it further than this step's gradient", 0.9*floats.Norm(in.Before.State["v"], 2) > floats.Norm(in.Gradient, 2))
		},
		func(s shown) {
			in := s.step(3)
			v := in.Before.State["v"]
			ahead := floats.AddScaledTo(make([]float64, 2), in.Before.Theta, -0.9*in.Spec.Rate(), v)
			s.claim("where its velocity would take it", floats.EqualApprox(in.LookAhead, ahead, 1e-12))
			s.claim("steeper, so it brakes harder", floats.Dot(in.Gradient, v) < 2*floats.Dot(in.GradientHere, v) && floats.Dot(in.GradientHere, v) < 0)
		},
		func(s shown) {
			s.claim("plain is still on the plateau, with a loss of 0.206", s.loss(1) > 0.98*s.problem.Start.TrainLoss)
			s.claim("momentum is at 0.00539 and nesterov at 0.00236", s.lane(2).Now.Step == 60)
		},
		func(s shown) {
			minimum := [2]float64(s.optimum().Params)
			beyond := func(n int) float64 { return minimum[1] - slices.Min(along(s.path(n), 1)) }
			s.claim("Both overshot the minimum ◆ and had to turn back", beyond(3) > 0.5 && distance(s.at(2), minimum)+distance(s.at(3), minimum) < 0.1)
			s.claim("nesterov braked earlier, so its U-turn is shorter", beyond(3) < 0.7*beyond(2))
		},
	},
	"rate": {
		func(s shown) {
			ends := s.instead("gd,lr=0.0999", "gd,lr=0.1001")
			s.claim("it is 20", near(analyze.CurvatureAt(s.Context(), s.problem, s.problem.Origin).Steepest, 20, 1e-6))
			s.claim("below 2/curvature, which is 0.1", math.Abs(ends[0].Curve.Last().At[1]) < 0.8 && math.Abs(ends[1].Curve.Last().At[1]) > 0.8)
		},
		func(s shown) {
			s.claim("timid creeps down one side", signChanges(along(s.path(1), 1)) == 0 && s.loss(1) > 10*s.loss(2))
			s.claim("across the valley in every step, but lands lower", signChanges(along(s.path(2), 1)) == 10 && s.rises(2) == 0)
		},
		func(s shown) {
			across := along(s.path(3), 1)
			s.claim("the zigzag grows", signChanges(across) == 20 && slices.Min(moves(sizes(across))) > 0)
		},
		func(s shown) {
			var finals []float64
			for _, l := range s.instead("gd,lr=0.05", "gd,lr=0.08", "gd,lr=0.09", "gd,lr=0.099") {
				finals = append(finals, l.Curve.Last().TrainLoss)
			}
			s.claim("the best rate lies just below the limit", floats.MinIdx(finals) == 2 && s.loss(3) > s.problem.Start.TrainLoss)
		},
	},
	"scaling": {
		func(s shown) { s.claim("25 times as curved in y as in x", s.problem.Formula == "x^2 + (5*y)^2") },
		func(s shown) {
			s.claim("would solve x in a few steps", math.Abs(s.at(1)[0]) < 0.1)
			s.claim("two steps have raised the loss", s.rises(1) == 2)
		},
		func(s shown) {
			s.claim("a rate 25 times smaller", near(s.lane(1).Rate()/s.lane(2).Rate(), 25, 1e-9))
			s.claim("solved y in a few steps, and now crawls along x", math.Abs(s.lane(2).Curve[4].At[1]) < 0.01 && s.at(2)[0] < -1)
		},
		func(s shown) {
			round := s.elsewhere("x^2 + y^2", "--init=-2,2", "--steps=30", "-l", "adagrad,lr=1")
			for i, p := range s.path(3) {
				s.claim("straight for the minimum, as if the bowl were round", near(p.At[0], -p.At[1], 1e-6) && distance(p.At, round[i].At) < 1e-6)
			}
		},
		func(s shown) {
			round := s.elsewhere("x^2 + y^2", "-l", "gd,lr=0.4")
			s.claim("descent 'x^2 + y^2' -l gd,lr=0.4", round[5].TrainLoss < 1e-6*round[0].TrainLoss)
		},
	},
	"adam": {
		func(s shown) {
			g := s.problem.At(s.Context(), s.problem.Origin).Gradient(s.problem.Train.Rows)
			s.claim("25 times the slope along it", near(math.Abs(g[1]/g[0]), 25, 1e-9))
			s.claim("nearly its largest stable rate", near(s.lane(1).Rate()/analyze.StableRate(s.race.Setup, s.lane(1).Spec, 200), 0.9, 1e-9))
		},
		func(s shown) {
			s.claim("the rate, 0.1, in both x and y", distance(s.at(2), [2]float64{-3.9, 0.9}) < 1e-6)
		},
		func(s shown) {
			s.claim("bouncing across, and now crawls", signChanges(along(s.path(1), 1)) == 40 && moves(along(s.path(1), 0))[39] < 0.04)
			s.claim("adam keeps its pace", slices.Min(moves(along(s.path(2), 0))) > 0.05 && s.at(2)[0] > s.at(1)[0]+1)
		},
		func(s shown) {
			without := s.instead("adam,lr=0.1,beta1=0")[0].Curve
			s.claim("momentum, m, which swings it past", slices.Min(along(s.path(2), 1)) < -0.2 && slices.Min(along(without, 1)) > -0.1)
			s.claim("ends far below that of gd", s.rises(2) > 0 && s.loss(2) < s.loss(1)/100)
		},
	},
	"decay": {
		func(s shown) {
			s.claim("one row at a time", s.lane(1).Batch()+s.lane(2).Batch()+s.lane(3).Batch() == 3)
			s.claim("decaying starts at 2 and slows to nothing", s.instead(s.lane(3).Spec.String())[0].Rate() < 1e-3)
		},
		func(s shown) {
			gap := s.optimum().Distance
			s.claim("much nearer to the minimum than low", max(gap(s.loss(1)), gap(s.loss(3))) < gap(s.loss(2))/10)
		},
		func(s shown) {
			path, best := s.path(1), s.optimum()
			half := len(path) / 2
			s.claim("high gets no nearer", meanGap(path[half:], best.Loss) > 0.75*meanGap(path[:half], best.Loss))
			s.claim("jitters around the minimum", slices.Min(along(path, 0)) < best.Params[0] && best.Params[0] < slices.Max(along(path, 0)))
		},
		func(s shown) {
			gap := s.optimum().Distance
			s.claim("far closer to the optimum than either", gap(s.loss(3)) < min(gap(s.loss(1)), gap(s.loss(2)))/100)
		},
	},
	"traps": {
		func(s shown) {
			gauge := analyze.NewGauge(s.problem)
			height := func(x float64) float64 { gauge.Set([]float64{x, 0}); return gauge.Loss() }
			s.claim("two minima", len(s.problem.Minima) == 2)
			s.claim("near one is shallow, and a low ridge hides the deep one", height(1) < height(-1) && height(-1) < height(-0.3))
		},
		func(s shown) {
			s.claim("past the shallow minimum, and over the ridge", s.at(2)[0] > 0.5 && s.at(1)[0] < -1)
		},
		func(s shown) {
			shallow := [2]float64{-1, 0}
			s.claim("stopped in the shallow one, with a loss of 0.444", distance(s.at(1), shallow) < 0.02 && distance(s.at(3), shallow) < 0.02)
			s.claim("no slope there", floats.Norm(s.step(1).Gradient, 2) < 0.02)
		},
		func(s shown) {
			nearer := s.elsewhere("trap", "--init=-1.2,1", "-l", "momentum")
			s.claim("momentum was lucky", s.loss(2) < 1e-5)
			s.claim("start above the near ◆, and it is trapped", near(nearer.Last().At[0], -1, 0.01))
		},
	},
}

func TestEveryCaptionIsTrueAtItsScene(t *testing.T) {
	for _, name := range Names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if name == "budgets" && kernel.Current() == kernel.Plain {
				t.Skip("too slow without vector kernels")
			}
			scenes := play(t, must(Open(name)))
			if len(scenes) != len(claims[name]) {
				t.Fatalf("%d scenes, and tests for %d", len(scenes), len(claims[name]))
			}
			for i, scene := range scenes {
				claims[name][i](scene)
				if lines := look.Wrap("1/9 "+scene.caption, 78); len(lines) > 2 {
					t.Errorf("scene %d needs over two lines of 80 columns:\n%s", i+1, strings.Join(lines, "\n"))
				}
			}
		})
	}
}
