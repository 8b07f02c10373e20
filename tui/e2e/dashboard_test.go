//go:build linux

package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode"

	"descent/tui/look"
)

const table = "size;rooms;=kind\x1b[31m;price\n50;1;flat;100,5\n60;2;flat;130\n;3;house;170\n90;3;house;200\n120;4;house;260\n" +
	"70;2;flat;150\n85;3;flat;180\n140;5;house;310\n45;1;flat;90\n100;4;house;230\n65;2;flat;135\n110;4;house;245\n75;3;flat;160\n"

func TestTheScreenShowsTheNumbersOfRun(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	want := u.json("run", "-l", "gd", "-l", "sgd", "-l", "gd,batch=8", "-l", "nesterov,batch=full")
	loss := func(lane, epoch int) string {
		return regexp.QuoteMeta(look.Loss(*want.Lanes[lane].Epochs[epoch].TrainLoss))
	}

	term := u.open(80, 24, "--paused")
	term.await("paused · epoch 0/200", "train loss", "surface", "lanes", "loss per epoch", "7 full nesterov")
	term.press("nn")
	term.await(`1▸full +64 +1 +2 +`+loss(0, 2), `stochastic +1 +N = 64 +2 `, `mini-batch +8 +⌈N/B⌉ = 8 +2 `)
	term.press("bbeee7")
	term.await(`stochastic .* 192 +`+loss(1, 3), `7 nesterov .* 3 +`+loss(3, 3), `3 +`+loss(0, 3)+` +`+loss(1, 3))
	term.press("2")
	term.await("2 stochastic +[a-z0-9 -]*│")
	for _, size := range [][2]int{{1, 1}, {30, 8}, {160, 48}} {
		term.resize(size[0], size[1])
	}
	term.await("loss rose")
	term.press("2+++++ ")
	term.await("finished · epoch 200/200", "to reach", `200 +`+loss(0, 200)+` +`+loss(1, 200)+` +`+loss(2, 200)+` +`+loss(3, 200))
	term.press("q")
	term.restored(0)
	term.await(`stochastic .* 12,800 +`+loss(1, 200), "descent sigmoid -l gd,batch=full,lr=2 -l gd,batch=1,lr=2")
}

func TestEditsAndTheCommandThatReplaysThem(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	term := u.open(100, 30, "--paused", "-l", "momentum,batch=8,lr=0.5")
	term.await("paused")
	term.press("nnc]{aadma\r")
	term.await(`unknown optimizer "adma"`)
	term.press("\x7f\x7fam,lr=0.1\r")
	term.await(`3▸.*adam`)
	term.press("nki")
	term.await("step 3, in epoch 1", "4 of 64: #", `v = gamma\*v \+ g +0.9 × \(`, "off the true one", "got better", "lr = 1 ")
	term.press("\x03")
	term.restored(0)
	term.await("descent resume")
	command := regexp.MustCompile(`descent sigmoid .*`).FindString(term.output())
	out, err := u.command("sh", "-c", strings.TrimSpace(command)+" --json").Output()
	u.must(err)
	for _, spec := range []string{"momentum,batch=8,lr=0.5,", "momentum,batch=4,lr=1,", "adam,batch=8,lr=0.1,"} {
		if !strings.Contains(string(out), `"spec":"`+spec) {
			t.Errorf("%s has no lane %s", command, spec)
		}
	}
}

func TestDataOnStandardInputLeavesTheKeysWorking(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("homes.csv", table)
	term := u.openOver(link{}, 120, 40, u.command("sh", "-c", "cat homes.csv | descent - --paused"))
	term.await("Target price: regression", "loss above optimum", "rate auto [0-9]")
	term.press("e")
	term.await("paused · epoch 1/100")
	term.press("q")
	term.restored(0)
	if strings.Contains(term.output(), "kind\x1b[31m") {
		t.Error("a column's name reached the terminal raw")
	}
}

func TestPlainTerminals(t *testing.T) {
	t.Parallel()
	colour := regexp.MustCompile(`\x1b\[([0-9]+;)*([349][0-7]|[34]8;[0-9;]+)m`)
	term := newUser(t, "NO_COLOR=yes").open(80, 24, "--ascii", "--paused")
	for _, step := range [][2]string{{"ee", "epoch 2/200"}, {"i", "got better"}, {"if", "> x"}, {"?", "undo one update"}, {"q", "resume"}} {
		term.await("descent")
		term.press(step[0])
		term.await(step[1])
	}
	if out := term.output(); colour.MatchString(out) || strings.ContainsFunc(out, func(r rune) bool { return r > unicode.MaxASCII }) {
		t.Errorf("colour or more than ASCII in %q", out)
	}

	term = newUser(t, "TERM=xterm").open(80, 24, "--paused")
	if term.await("surface"); !colour.MatchString(term.output()) || strings.Contains(term.output(), "8;5;") {
		t.Error("want 16 colours")
	}

	term = newUser(t, "TERM=dumb").open(80, 60)
	if term.await("standings"); term.exit() != 0 || strings.Contains(term.output(), "\x1b") {
		t.Error("a dumb terminal got control codes")
	}
}

func TestNothingIsSentWhilePaused(t *testing.T) {
	t.Parallel()
	term := newUser(t).open(120, 40)
	term.await("epoch [1-9]")
	term.press(" ")
	term.await("paused")
	eventually(t, func() bool {
		before := term.received.Load()
		time.Sleep(time.Second)
		return term.received.Load() == before
	}, func() string { return "the terminal is never left in peace" })
}

func TestPreparationCanBeQuit(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	term := u.openOver(link{}, 80, 24, u.command("sh", "-c", "mkfifo slow.csv; exec descent slow.csv"))
	term.await("q quit")
	term.press("q")
	term.restored(0)

	term = u.open(80, 24, "missing.csv")
	term.restored(1)
	term.await("descent: .*missing.csv")
}

func TestEveryExitSavesTheRace(t *testing.T) {
	t.Parallel()
	want := fmt.Sprint(newUser(t).json("run").Lanes[1].Params)
	signal := func(s syscall.Signal) func(*terminal) {
		return func(term *terminal) {
			term.must(term.cmd.Process.Signal(s))
			term.restored(130)
		}
	}
	for name, end := range map[string]func(*terminal){
		"q":       func(term *terminal) { term.press("q"); term.restored(0) },
		"SIGINT":  signal(syscall.SIGINT),
		"SIGTERM": signal(syscall.SIGTERM),
		"SIGHUP":  signal(syscall.SIGHUP),
		"closed":  func(term *terminal) { term.master.Close(); term.exit() },
		"nohup":   func(term *terminal) { term.master.Close(); term.exit() },
		"stalled": func(term *terminal) {
			term.stall()
			time.Sleep(time.Second) // long enough for a frame to be stuck
			term.must(term.cmd.Process.Signal(syscall.SIGHUP))
			term.exit()
		},
		"w, then SIGKILL": func(term *terminal) {
			term.press("w")
			term.await("saved to")
			term.must(term.cmd.Process.Kill())
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u, script := newUser(t), "exec descent"
			if name == "nohup" {
				script = "trap '' HUP; " + script
			}
			term := u.openOver(link{}, 80, 24, u.command("sh", "-c", script))
			term.await("epoch [2-9]")
			end(term)
			u.open(80, 24, "resume", "--paused").await("paused · epoch [1-9]")
			if got := fmt.Sprint(u.json("resume").Lanes[1].Params); got != want {
				t.Errorf("resumed to %s, want %s", got, want)
			}
		})
	}
}

func TestAKillDuringSavesLeavesAGoodOne(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	for wait := range 4 {
		term := u.open(80, 24, "--save", "race.descent", "--epochs", "2000")
		term.press("+++++w")
		term.await("saved to")
		term.press(strings.Repeat("w", 50))
		time.Sleep(time.Duration(1+7*wait) * time.Millisecond)
		term.must(term.cmd.Process.Kill())
		term.exit()
		if got := u.json("resume", "race.descent").Lanes[0].Steps; got != 2000 {
			t.Errorf("resumed to step %d", got)
		}
	}
}

func TestTheSearchOnScreen(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	term := u.open(80, 24, "tune", "sigmoid")
	term.await("finished in", "momentum", "◆", "best ")
	term.press("h\r")
	term.await("loss per epoch", "epoch [1-9]")
	term.press("q")
	term.await("race the leaders")
	term.press("q")
	term.restored(0)
	term.await("replay +descent sigmoid", "torch.optim", "descent resume")
}
