// A plugin that panics before it can describe itself, after reading its name as klog does.
package main

import (
	"os"

	_ "capwasm.example/sdk/internal/host"
)

func init() { panic("no way to start " + os.Args[0]) }

func main() {}
