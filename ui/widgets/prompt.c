#include "ui/widgets/prompt.h"

#include <curses.h>

#include "lib/sanitize.h"
#include "ui/term/terminal.h"
#include "ui/widgets/prompt_private.h"

#define HISTORY_LINES 200
#define MOST_OFFERS 2000
#define MOST_LINE_BYTES 8192
#define WORD_BREAKS " \t\"'()!=<>~&|^$,"

static char *history_path(const struct prompt_kind *kind)
{
	char *name = kind->history ? xasprintf("history/%s", kind->history) : NULL;
	char *path = name ? state_path(name) : NULL;

	free(name);
	return path;
}

/* History is a convenience, so failing to keep it is not worth a message. */
static void remember(const struct prompt_kind *kind, const char *line)
{
	char *path = *line ? history_path(kind) : NULL;
	struct lines old = { 0 };
	struct text all = { 0 };

	if (!path)
		return;
	error_free(lines_read(&old, path));
	for (size_t i = old.lines.count - MIN(old.lines.count, HISTORY_LINES - 1);
	     i < old.lines.count; i++) {
		if (strcmp(old.lines.items[i], line) != 0)
			text_printf(&all, "%s\n", old.lines.items[i]);
	}
	text_printf(&all, "%s\n", line);
	error_free(user_file_write(path, &all));
	text_free(&all);
	lines_free(&old);
	free(path);
}

static void free_offer(struct prompt_offer *offer)
{
	free(offer->word);
	free(offer->description);
}

static void forget_offers(struct prompt *prompt)
{
	for (size_t i = 0; i < prompt->offers.count; i++)
		free_offer(&prompt->offers.items[i]);
	prompt->offers.count = 0;
	prompt->offer_at = 0;
}

/* Replaces the bytes from @from up to @to, and leaves the caret after the new ones. */
static void replace(struct prompt *prompt, size_t from, size_t to, const char *with)
{
	struct text line = { 0 };

	text_append(&line, text_terminate(&prompt->line), from);
	sanitize_append(&line, with, strlen(with), SANITIZE_LINE);
	prompt->at = line.length;
	text_string(&line, prompt->line.data + to);
	text_terminate(&line);
	text_free(&prompt->line);
	prompt->line = line;
}

void prompt_open(struct prompt *prompt, const struct prompt_kind *kind, void *context,
		 const char *initial)
{
	char *path = history_path(kind);

	prompt_close(prompt);
	prompt->kind = kind;
	prompt->context = context;
	replace(prompt, 0, 0, initial);
	error_free(lines_read(&prompt->history, path));
	prompt->history_at = prompt->history.lines.count;
	free(path);
	if (kind->propose)
		kind->propose(context, prompt);
}

void prompt_close(struct prompt *prompt)
{
	for (size_t i = 0; i < prompt->examples.count; i++)
		free_offer(&prompt->examples.items[i]);
	free(prompt->examples.items);
	free(prompt->typed);
	forget_offers(prompt);
	free(prompt->offers.items);
	lines_free(&prompt->history);
	text_free(&prompt->line);
	error_free(prompt->error);
	*prompt = (struct prompt){ 0 };
}

static void submit(struct prompt *prompt)
{
	const struct prompt_kind *kind = prompt->kind;
	void *context = prompt->context;
	char *line = xstrdup(prompt->line.data);

	prompt_close(prompt);

	struct error *error = kind->accept(context, line);

	if (error) {
		prompt_open(prompt, kind, context, line);
		prompt->error = error;
	} else {
		remember(kind, line);
	}
	free(line);
}

void prompt_offer_described(struct prompt *prompt, const char *word, const char *description)
{
	const size_t typed = prompt->at - prompt->word_start;

	if (*word && prompt->offers.count < MOST_OFFERS &&
	    !strncmp(word, prompt->line.data + prompt->word_start, typed))
		*ARRAY_ADD(&prompt->offers) =
			(struct prompt_offer){ xstrdup(word),
					       description ? xstrdup(description) : NULL };
}

void prompt_offer(struct prompt *prompt, const char *word)
{
	prompt_offer_described(prompt, word, NULL);
}

void prompt_add_example(struct prompt *prompt, const char *line, const char *purpose)
{
	*ARRAY_ADD(&prompt->examples) = (struct prompt_offer){ xstrdup(line), xstrdup(purpose) };
}

bool prompt_lists_example(const struct prompt *prompt, size_t number)
{
	const struct prompt_offer *example = &prompt->examples.items[number];
	const char *at = prompt->typed ? prompt->typed : prompt->line.data;
	bool holds = !prompt->error && prompt->history_at == prompt->history.lines.count;

	for (size_t length; holds && *(at += strspn(at, " ")); at += length) {
		char *word = xstrndup(at, length = strcspn(at, " "));

		holds = strstr(example->word, word) || strcasestr(example->description, word);
		free(word);
	}
	return holds;
}

/* The line as it now stands is the user's own. */
static void leave_examples(struct prompt *prompt)
{
	free(prompt->typed);
	prompt->typed = NULL;
	prompt->example_at = 0;
}

/* Above the first example is what was typed. Returns false if there is nowhere to go. */
static bool step_through_examples(struct prompt *prompt, bool up)
{
	size_t at = prompt->example_at;

	if (up && !at)
		return false;
	do
		at += up ? (size_t)-1 : 1;
	while (at && at <= prompt->examples.count && !prompt_lists_example(prompt, at - 1));
	if (at > prompt->examples.count)
		return prompt->example_at;
	if (!prompt->typed)
		prompt->typed = xstrdup(prompt->line.data);
	replace(prompt, 0, prompt->line.length,
		at ? prompt->examples.items[at - 1].word : prompt->typed);
	prompt->example_at = at;
	if (!at)
		leave_examples(prompt);
	return true;
}

static int compare_words(const void *a, const void *b)
{
	return strcmp(((const struct prompt_offer *)a)->word,
		      ((const struct prompt_offer *)b)->word);
}

static void gather_offers(struct prompt *prompt)
{
	size_t kept = 0;

	for (prompt->word_start = prompt->at;
	     prompt->word_start && !strchr(WORD_BREAKS, prompt->line.data[prompt->word_start - 1]);)
		prompt->word_start--;
	prompt->kind->complete(prompt->context, prompt);
	sort_items(prompt->offers.items, prompt->offers.count, sizeof(struct prompt_offer),
		   compare_words);
	for (size_t i = 0; i < prompt->offers.count; i++) {
		if (kept &&
		    !strcmp(prompt->offers.items[kept - 1].word, prompt->offers.items[i].word))
			free_offer(&prompt->offers.items[i]);
		else
			prompt->offers.items[kept++] = prompt->offers.items[i];
	}
	prompt->offers.count = kept;
}

static bool continues_character(char byte)
{
	return (byte & 0xc0) == 0x80;
}

/* The first Tab types what all the words share; further ones step through them. */
static void complete(struct prompt *prompt)
{
	if (prompt->offers.count > 1) {
		prompt->offer_at = prompt->offer_at % prompt->offers.count + 1;
		replace(prompt, prompt->word_start, prompt->at,
			prompt->offers.items[prompt->offer_at - 1].word);
		return;
	}
	forget_offers(prompt);
	gather_offers(prompt);
	if (!prompt->offers.count)
		return;

	const char *first = prompt->offers.items[0].word,
		   *last = prompt->offers.items[prompt->offers.count - 1].word;
	size_t shared = 0;

	while (first[shared] && first[shared] == last[shared])
		shared++;
	while (shared && continues_character(first[shared]))
		shared--;

	char *common = xstrndup(first, shared);

	replace(prompt, prompt->word_start, prompt->at, common);
	free(common);
	if (prompt->offers.count == 1 && prompt->offers.items[0].description &&
	    prompt->line.data[prompt->at] != ' ')
		replace(prompt, prompt->at, prompt->at, " ");
}

size_t prompt_step(const struct prompt *prompt, size_t at, bool backward)
{
	if (at == (backward ? 0 : prompt->line.length))
		return at;
	do
		at += backward ? (size_t)-1 : 1;
	while (at && continues_character(prompt->line.data[at]));
	return at;
}

static size_t start_of_word(const struct prompt *prompt)
{
	size_t at = prompt->at;

	while (at && prompt->line.data[at - 1] == ' ')
		at--;
	while (at && prompt->line.data[at - 1] != ' ')
		at--;
	return at;
}

static void recall(struct prompt *prompt, bool older)
{
	const size_t count = prompt->history.lines.count;

	if (prompt->history_at == (older ? 0 : count))
		return;
	prompt->history_at += older ? (size_t)-1 : 1;
	replace(prompt, 0, prompt->line.length,
		prompt->history_at < count ? prompt->history.lines.items[prompt->history_at] : "");
}

static void insert(struct prompt *prompt, uint32_t key)
{
	struct text typed = { 0 };

	if (key >= SPECIAL_KEY(0) || !character_is_harmless(key) ||
	    prompt->line.length >= MOST_LINE_BYTES)
		return;
	utf8_append(&typed, key);
	replace(prompt, prompt->at, prompt->at, text_terminate(&typed));
	text_free(&typed);
}

static void edit(struct prompt *prompt, uint32_t key)
{
	switch (key) {
	case SPECIAL_KEY(KEY_LEFT):
	case CONTROL_KEY('b'):
		prompt->at = prompt_step(prompt, prompt->at, true);
		break;
	case SPECIAL_KEY(KEY_RIGHT):
	case CONTROL_KEY('f'):
		prompt->at = prompt_step(prompt, prompt->at, false);
		break;
	case SPECIAL_KEY(KEY_HOME):
	case CONTROL_KEY('a'):
		prompt->at = 0;
		break;
	case SPECIAL_KEY(KEY_END):
	case CONTROL_KEY('e'):
		prompt->at = prompt->line.length;
		break;
	case SPECIAL_KEY(KEY_BACKSPACE):
		replace(prompt, prompt_step(prompt, prompt->at, true), prompt->at, "");
		break;
	case SPECIAL_KEY(KEY_DC):
	case CONTROL_KEY('d'):
		replace(prompt, prompt->at, prompt_step(prompt, prompt->at, false), "");
		break;
	case CONTROL_KEY('w'):
		replace(prompt, start_of_word(prompt), prompt->at, "");
		break;
	case CONTROL_KEY('u'):
		replace(prompt, 0, prompt->at, "");
		break;
	case CONTROL_KEY('k'):
		replace(prompt, prompt->at, prompt->line.length, "");
		break;
	default:
		insert(prompt, key);
	}
}

void prompt_key(struct prompt *prompt, uint32_t key)
{
	const bool up = key == SPECIAL_KEY(KEY_UP) || key == CONTROL_KEY('p');
	const bool down = key == SPECIAL_KEY(KEY_DOWN) || key == CONTROL_KEY('n');

	error_free(prompt->error);
	prompt->error = NULL;
	if ((up || down) && !prompt->kind->one_key) {
		forget_offers(prompt);
		if (!step_through_examples(prompt, up))
			recall(prompt, up);
		return;
	}
	leave_examples(prompt);
	if (key == ESCAPE_KEY || key == CONTROL_KEY('g') ||
	    (key == SPECIAL_KEY(KEY_BACKSPACE) && !prompt->line.length)) {
		prompt_close(prompt);
	} else if (key == '\t' && prompt->kind->complete) {
		complete(prompt);
	} else {
		forget_offers(prompt);
		edit(prompt, key);
		if (key == '\r' || prompt->kind->one_key)
			submit(prompt);
	}
}
