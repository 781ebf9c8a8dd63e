package testserver

import (
	"os"
	"syscall"
)

// attributes end a server with the tests, however they end.
func attributes(unprivileged bool) *syscall.SysProcAttr {
	const nobody = 65534
	attr := &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if unprivileged && os.Geteuid() == 0 {
		attr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return attr
}
