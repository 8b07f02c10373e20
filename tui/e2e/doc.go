// Package e2e tests the real binary: through pipes, in a pty and over SSH.
package e2e
