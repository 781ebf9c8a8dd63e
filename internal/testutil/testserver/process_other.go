//go:build !linux

package testserver

import "syscall"

func attributes(bool) *syscall.SysProcAttr { return nil }
