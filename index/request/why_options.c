#include "index/request/why_options.h"

#include "index/request/cut_options.h"
#include "lib/i18n.h"

struct error *why_options_check(const struct options *options, int64_t *tid)
{
	const char *const *values = options->values;
	const bool has_range = values[OPTION_FROM] || values[OPTION_TO];
	struct cuts *cuts = NULL;

	if (values[OPTION_AT] && (has_range || values[OPTION_TID]))
		return error_new("%s",
				 _("'why' takes --at for a call, or --tid with --from and --to "
				   "for a stretch of time, but not both"));
	if (has_range && !values[OPTION_TID])
		return error_new("%s", _("'why' needs --tid, to tell whose time that range is"));

	struct error *error = cuts_compile(options, NULL, &cuts);

	if (cuts && cuts->tids.count == 1)
		*tid = cuts->tids.items[0];
	else if (cuts)
		error = error_new("%s", _("'why' explains one thread at a time"));
	cuts_free(cuts);
	return error;
}
