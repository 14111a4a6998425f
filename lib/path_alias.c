#include "lib/path_alias.h"

#include <stdatomic.h>
#include <string.h>

#include "lib/memory.h"
#include "lib/text.h"

struct path_alias {
	char *path, *shown;
	bool is_folder;
	struct path_alias *older;
};

/* The list only grows, so it is read without a lock. */
static struct path_alias *_Atomic newest;

void path_alias_add(const char *path, const char *shown, bool is_folder)
{
	struct path_alias *alias = xmalloc(sizeof(*alias));

	*alias = (struct path_alias){ xstrdup(path), xstrdup(shown), is_folder, newest };
	while (!atomic_compare_exchange_weak(&newest, &alias->older, alias))
		continue;
}

/* Whether a path that is followed by @rest ends there. */
static bool ends_path(const char *rest)
{
	return !*rest || strchr(":;,' ()=\n", *rest);
}

static const struct path_alias *alias_at(const char *at)
{
	for (const struct path_alias *alias = newest; alias; alias = alias->older) {
		const size_t length = *at == *alias->path ? strlen(alias->path) : 0;

		if (length && !strncmp(at, alias->path, length) &&
		    (ends_path(at + length) || (alias->is_folder && at[length] == '/')))
			return alias;
	}
	return NULL;
}

char *path_alias_apply(const char *message)
{
	struct text out = { 0 };
	const char *copied = message;

	for (const char *at = message; newest && *at;) {
		const struct path_alias *alias = alias_at(at);

		if (!alias) {
			at++;
			continue;
		}
		text_append(&out, copied, (size_t)(at - copied));
		text_string(&out, alias->shown);
		copied = at += strlen(alias->path);
	}
	if (copied == message)
		return NULL;
	text_string(&out, copied);
	return text_take(&out);
}
