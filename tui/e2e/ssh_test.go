//go:build linux

package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// serve starts OpenSSH on loopback, and returns a way to run a command through it.
func serve(u user) func(command string, flags ...string) *exec.Cmd {
	const sshd = "/usr/sbin/sshd"
	if _, err := os.Stat(sshd); err != nil {
		u.Skip("needs OpenSSH's server: ", err)
	}
	if os.Geteuid() == 0 {
		u.must(os.MkdirAll("/run/sshd", 0o755)) // for its privilege separation
	}
	for _, key := range []string{"host", "client"} {
		u.must(u.command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key).Run())
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	u.must(err)
	address := free.Addr().(*net.TCPAddr)
	u.must(free.Close())
	u.write("sshd_config", fmt.Sprintf("ListenAddress %s\nHostKey %[2]s/host\nAuthorizedKeysFile %[2]s/client.pub\n"+
		"PidFile none\nStrictModes no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\nPermitUserRC no\nSetEnv HOME=%[2]s\n", address, u.home))
	server := u.command(sshd, "-D", "-e", "-f", u.home+"/sshd_config")
	u.must(server.Start())
	u.Cleanup(func() { _ = server.Process.Kill(); _ = server.Wait() })
	eventually(u, func() bool {
		conn, err := net.Dial("tcp", address.String())
		return err == nil && conn.Close() == nil
	}, func() string { return "sshd did not start" })

	return func(command string, flags ...string) *exec.Cmd {
		return u.command("ssh", append(flags, "-F", "none", "-i", "client", "-p", fmt.Sprint(address.Port), "-o", "BatchMode=yes", "-o", "LogLevel=ERROR",
			"-o", "StrictHostKeyChecking=no", "-o", "UserKnownHostsFile=/dev/null", "127.0.0.1", "HOME="+u.home+" "+binary+" "+command)...)
	}
}

func TestOverSSH(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	ssh := serve(u)

	if out, err := ssh("").Output(); err != nil || !strings.Contains(string(out), "standings") {
		t.Fatalf("without -t: %v, %s", err, out)
	}

	term := u.openOver(link{}, 80, 24, ssh("--paused", "-t"))
	term.await("paused")
	term.press("eee")
	term.await(`stochastic .* 192 `)
	term.resize(160, 48)
	term.await("loss rose")
	u.must(term.cmd.Process.Kill())
	eventually(t, func() bool { return len(u.saves()) == 1 }, func() string { return "a dropped connection saved nothing" })

	term = u.openOver(link{}, 80, 24, ssh("resume", "-t"))
	term.await("paused · epoch 3/200")
	term.press("b")
	term.await(`stochastic .* 191 `)
	term.press("q")
	term.restored(0)
}
