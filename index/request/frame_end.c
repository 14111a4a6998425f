#include "index/request/frame_end.h"

#include <strings.h>

#include "lib/i18n.h"
#include "lib/quantity.h"
#include "lib/span.h"
#include "lib/user_file.h"

/* Steps over the next word. It is empty at the end of the line, and at a comment. */
static struct span take_word(const char **line)
{
	const char *start = *line = skip_spaces(*line);

	while (*start != '#' && **line && skip_spaces(*line) == *line)
		++*line;
	return span_of(start, (size_t)(*line - start));
}

static bool is_keyword(struct span word, const char *keyword)
{
	return word.length == strlen(keyword) && !strncasecmp(word.data, keyword, word.length);
}

static bool read_line(const char *line, struct span *call, struct error **error)
{
	if (!is_keyword(take_word(&line), "set") || !is_keyword(take_word(&line), "frame-end"))
		return false;
	*call = take_word(&line);
	*error = call->length && !take_word(&line).length
			 ? NULL
			 : error_new("%s", _("expected 'set frame-end CALL'"));
	return true;
}

bool frame_end_config_line(const char *line, struct error **error)
{
	return read_line(line, &(struct span){ 0 }, error);
}

struct error *frame_end_configured(const char **call)
{
	static char *kept;
	char *path = config_path();
	struct lines file = { 0 };
	struct span last = { 0 };
	struct error *error = NULL;

	/* A file that cannot be read must not stop a command that may need nothing from it. */
	error_free(lines_read(&file, path));
	for (size_t i = 0; i < file.lines.count && !error; i++) {
		struct error *mistake = NULL;

		if (read_line(file.lines.items[i], &last, &mistake) && mistake)
			error = error_new("%s:%zu: '%.80s': %s", path, i + 1, file.lines.items[i],
					  mistake->message);
		error_free(mistake);
	}
	/* Both sides of a comparison ask, and the first still uses its answer. */
	if (!kept && last.length && !error)
		kept = xstrndup(last.data, last.length);
	*call = kept;
	lines_free(&file);
	free(path);
	return error;
}
