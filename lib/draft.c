#include "lib/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/clock.h"
#include "lib/memory.h"
#include "lib/paths.h"

static char *temporary_path(const char *folder)
{
	return xasprintf("%s/" DRAFT_PREFIX "%d-%" PRIx64, folder, (int)getpid(),
			 (uint64_t)monotonic_now());
}

/* Keeps errno. */
static void forget_temporary(struct draft *draft)
{
	const int cause = errno;

	free(draft->temporary);
	draft->temporary = NULL;
	errno = cause;
}

bool draft_create(struct draft *draft, const char *folder, mode_t mode)
{
	*draft = (struct draft){ .descriptor = -1 };
#ifdef O_TMPFILE
	if (!access(OWN_DESCRIPTORS, X_OK))
		draft->descriptor = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
#endif
	if (draft->descriptor >= 0)
		return true;
	draft->temporary = temporary_path(folder);
	draft->descriptor = open(draft->temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
	if (draft->descriptor < 0)
		forget_temporary(draft);
	return draft->descriptor >= 0;
}

/* link() cannot replace a file, so one with no name gets a temporary name first. */
static bool link_beside(struct draft *draft, const char *path)
{
	char source[sizeof(OWN_DESCRIPTORS) + 16];
	char *folder = folder_of(path);

	draft->temporary = temporary_path(folder);
	free(folder);
	snprintf(source, sizeof(source), OWN_DESCRIPTORS "/%d", draft->descriptor);
	if (linkat(AT_FDCWD, source, AT_FDCWD, draft->temporary, AT_SYMLINK_FOLLOW))
		forget_temporary(draft);
	return draft->temporary;
}

bool draft_publish(struct draft *draft, const char *path)
{
	if ((!draft->temporary && !link_beside(draft, path)) || rename(draft->temporary, path))
		return false;
	forget_temporary(draft);
	return true;
}

void draft_disown(struct draft *draft)
{
	if (draft->temporary)
		unlink(draft->temporary);
	forget_temporary(draft);
}

void draft_close(struct draft *draft)
{
	draft_disown(draft);
	if (draft->descriptor >= 0)
		close(draft->descriptor);
	draft->descriptor = -1;
}

int create_scratch_file(void)
{
	const char *temporary = getenv("TMPDIR");
	char *folder = user_folder("XDG_CACHE_HOME", ".cache");
	struct draft draft;
	const bool in_cache =
		folder && make_folders(folder) && draft_create(&draft, folder, MODE_PRIVATE);

	free(folder);
	if (in_cache ||
	    draft_create(&draft, temporary && *temporary ? temporary : "/tmp", MODE_PRIVATE))
		draft_disown(&draft);
	return draft.descriptor;
}
