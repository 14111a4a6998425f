/* The list of formats. */
#include "loaders/loader.h"

const struct loader *const loaders[] = {
	NULL,
};
