//go:build linux

package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

func elapsed(do func()) float64 {
	began := time.Now()
	do()
	return time.Since(began).Seconds()
}

func report(b *testing.B, milliseconds []float64) {
	slices.Sort(milliseconds)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(milliseconds[len(milliseconds)/2], "median-ms")
	b.ReportMetric(milliseconds[len(milliseconds)-1], "worst-ms")
}

func BenchmarkFirstScreen(b *testing.B) {
	var times []float64
	for b.Loop() {
		var term *terminal
		times = append(times, 1e3*elapsed(func() { term = newUser(b).open(120, 40); term.await("loss per epoch") }))
		term.press("q")
		term.exit()
	}
	report(b, times)
}

func BenchmarkBytesSent(b *testing.B) {
	for b.Loop() {
		term := newUser(b).open(120, 40)
		seconds := elapsed(func() { term.await("epoch 1[0-9][0-9]/", "finished") })
		b.ReportMetric(float64(term.received.Load())/seconds/1e3, "kB/s")
		b.ReportMetric(seconds, "race-s")
	}
}

// BenchmarkKey times space, from the press to the word on the screen.
func BenchmarkKey(b *testing.B) {
	for name, c := range map[string]struct {
		link       link
		args, keys string
	}{
		"busy-cores": {link{}, "mnist-pca --epochs 100000", "+++++456789"},
		"slow-link":  {link{20_000, 100 * time.Millisecond}, "--epochs 600", ""},
	} {
		b.Run(name, func(b *testing.B) {
			u := newUser(b)
			term := u.openOver(c.link, 120, 40, u.command(binary, strings.Fields(c.args)...))
			term.press(c.keys)
			term.await("epoch [1-9]")
			var times []float64
			for b.Loop() {
				time.Sleep(time.Duration(300+rand.IntN(400)) * time.Millisecond)
				times = append(times, 1e3*elapsed(func() { term.press(" "); term.await("paused|working") }))
				term.press(" ")
				term.await("running")
			}
			report(b, times)
		})
	}
}

func BenchmarkStepBack(b *testing.B) {
	for _, args := range []string{"mnist-pca", "mnist", "mnist --model mlp:128"} {
		b.Run(args, func(b *testing.B) {
			term := newUser(b).open(120, 40, append(strings.Fields(args), "--steps", "60")...)
			term.press("+++++")
			term.await("finished")
			var times []float64
			for step := 59; b.Loop(); step-- {
				time.Sleep(100 * time.Millisecond)
				times = append(times, 1e3*elapsed(func() { term.press("b"); term.await(fmt.Sprintf("paused · step %d/", step)) }))
			}
			report(b, times)
		})
	}
}

// BenchmarkThroughput is the dashboard's speed as a share of run's.
func BenchmarkThroughput(b *testing.B) {
	for _, args := range []string{"mnist-pca --epochs 400", "mnist --model mlp:128 --epochs 20", "spiral --epochs 20000"} {
		b.Run(args, func(b *testing.B) {
			var headless, watched float64
			for u := newUser(b); b.Loop(); {
				headless += elapsed(func() { u.run(strings.Fields("run " + args)...) })
				watched += elapsed(func() {
					term := u.open(120, 40, strings.Fields(args)...)
					for term.press("+++++"); !strings.Contains(term.output(), "finished"); {
						time.Sleep(20 * time.Millisecond)
					}
				})
			}
			b.ReportMetric(headless/watched, "share")
		})
	}
}

func BenchmarkTune(b *testing.B) {
	u := newUser(b)
	var text strings.Builder
	for range 1600 {
		sum := rand.NormFloat64()
		for range 11 {
			x := rand.NormFloat64()
			sum += x
			fmt.Fprintf(&text, "%.4f,", x)
		}
		fmt.Fprintf(&text, "%.4f\n", sum)
	}
	u.write("1600-rows.csv", text.String())
	for _, args := range []string{"1600-rows.csv", "mnist-pca --epochs 10"} {
		b.Run(args, func(b *testing.B) {
			for b.Loop() {
				if _, errs, status := u.run(strings.Fields("tune " + args)...); status != 0 {
					b.Fatal(errs)
				}
			}
		})
	}
}
