"""Speed and accuracy targets. `make bench` runs every module's `measure`; `make bench ARGS=check` runs one."""
