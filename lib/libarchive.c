#include "lib/libarchive.h"

#include <dlfcn.h>
#include <stdbool.h>

#include "lib/i18n.h"

/* That of every release since 3.1. */
#define SONAME "libarchive.so.13"

struct error *libarchive_load(struct libarchive *library)
{
	void *handle = dlopen(SONAME, RTLD_LAZY | RTLD_LOCAL);
	bool found = handle;

#define LOOK_UP(name) found = found && (library->name = dlsym(handle, "archive_" #name));
	LIBARCHIVE_FUNCTIONS(LOOK_UP)
	return found ? NULL : error_new(_("unpacking it needs libarchive: %s"), dlerror());
}
