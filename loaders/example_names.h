/* What the examples of --help call a trace of each sort: the name that its recorder gives it. */
#pragma once

#define A_CALL_TRACE "uftrace.data"
#define A_KERNEL_TRACE "trace.dat"
#define A_PROFILE "perf.data"
#define A_GRAPHICS_TRACE "app.trace"
