#include "lib/copying.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "lib/humanize.h"
#include "lib/i18n.h"
#include "lib/limits.h"
#include "lib/memory.h"
#include "lib/paths.h"

char *copy_caption(const struct copy_status *status)
{
	struct text size = { 0 };
	char *caption;

	text_size(&size, status->bytes);
	if (status->stage == COPY_READING)
		caption = xasprintf(_("reading, %s so far"), text_terminate(&size));
	else if (status->stage == COPY_UNPACKING)
		caption = xasprintf(_("unpacking %" PRIu32 "%%, %s"), status->percent,
				    text_terminate(&size));
	else
		caption = xstrdup(_("another tracenav is unpacking it"));
	text_free(&size);
	return caption;
}

uint64_t copy_limit(void)
{
	return size_setting("TRACENAV_UNPACK_MIB", LIMIT_UNPACKED_MIB);
}

bool copy_write(int descriptor, const void *bytes, size_t size, uint64_t offset)
{
	for (size_t done = 0; done < size;) {
		const ssize_t wrote = pwrite(descriptor, (const char *)bytes + done, size - done,
					     (off_t)(offset + done));

		if (wrote < 0 && errno != EINTR)
			return false;
		done += (size_t)MAX(wrote, 0);
	}
	return true;
}

struct error *copy_too_large(const char *name)
{
	return error_new(_("%s: holds more than the limit of %" PRIu64
			   " MiB; set TRACENAV_UNPACK_MIB to raise it"),
			 name, copy_limit() >> 20);
}

struct error *copy_cancelled(const char *name)
{
	return error_new(_("%s: opening it was cancelled"), name);
}

struct error *copy_failed(const char *name, int cause)
{
	char *folder = user_folder("XDG_CACHE_HOME", ".cache");
	struct error *error;

	if (!folder)
		error = error_new(_("%s: there is no cache folder to copy it into; set "
				    "XDG_CACHE_HOME or HOME"),
				  name);
	else if (cause == ENOSPC || cause == EDQUOT || cause == EFBIG)
		error = error_new(_("%s: there is no room for it in %s (%s); make some with "
				    "'tracenav index --clean', or set XDG_CACHE_HOME to a folder "
				    "on a larger disk"),
				  name, folder, strerror(cause));
	else
		error = error_new(_("%s: cannot be copied into %s (%s); set XDG_CACHE_HOME to "
				    "another folder"),
				  name, folder, strerror(cause));
	free(folder);
	return error;
}
