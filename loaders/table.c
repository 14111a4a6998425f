/* The list of formats. */
#include "loaders/apitrace/apitrace.h"
#include "loaders/loader.h"

const struct loader *const loaders[] = {
	&apitrace_loader,
	NULL,
};
