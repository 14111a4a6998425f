/* The list of formats. */
#include "loaders/apitrace/apitrace.h"
#include "loaders/chrome/chrome.h"
#include "loaders/ctf/ctf.h"
#include "loaders/ftrace_text/ftrace_text.h"
#include "loaders/loader.h"
#include "loaders/perf/perf.h"
#include "loaders/tracedat/tracedat.h"
#include "loaders/uftrace/uftrace.h"

const struct loader *const loaders[] = {
	&uftrace_loader, &tracedat_loader, &ctf_loader,		&apitrace_loader,
	&chrome_loader,	 &perf_loader,	   &ftrace_text_loader, NULL,
};
