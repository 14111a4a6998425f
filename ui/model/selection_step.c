#include "ui/model/selection_step.h"

#include "index/request/words.h"

static bool is_among(const struct option_value *value, uint64_t options)
{
	return options >> value->id & 1;
}

struct selection_step step_copy(const struct selection_step *step, uint64_t dropped)
{
	struct selection_step copy = { .task = step->task };

	for (size_t i = 0; i < step->values.count; i++) {
		const struct option_value *value = &step->values.items[i];

		if (!is_among(value, dropped))
			*ARRAY_ADD(&copy.values) =
				(struct option_value){ value->id, .text = xstrdup(value->text) };
	}
	return copy;
}

void step_free(struct selection_step *step)
{
	for (size_t i = 0; i < step->values.count; i++)
		free((char *)step->values.items[i].text);
	free(step->values.items);
	*step = STEP_EMPTY;
}

void step_add(struct selection_step *step, enum option_id id, const char *text)
{
	const bool removes = option_rows[id].argument && !*text;
	const bool replaces = removes || option_rows[id].repeat != REPEAT_ADDS;
	size_t kept = 0;

	for (size_t i = 0; i < step->values.count; i++) {
		const struct option_value value = step->values.items[i];

		if (value.id == id && !removes && !strcmp(value.text, text))
			return;
	}
	for (size_t i = 0; i < step->values.count; i++) {
		const struct option_value value = step->values.items[i];

		if (value.id == id && replaces)
			free((char *)value.text);
		else
			step->values.items[kept++] = value;
	}
	step->values.count = kept;
	if (!removes)
		*ARRAY_ADD(&step->values) = (struct option_value){ id, .text = xstrdup(text) };
}

const char *step_value(const struct selection_step *step, enum option_id id)
{
	for (size_t i = step->values.count; i--;) {
		if (step->values.items[i].id == id)
			return step->values.items[i].text;
	}
	return NULL;
}

uint64_t step_options(const struct selection_step *step)
{
	uint64_t options = 0;

	for (size_t i = 0; i < step->values.count; i++)
		options |= UINT64_C(1) << step->values.items[i].id;
	return options;
}

static bool has_value(const struct selection_step *step, const struct option_value *value)
{
	for (size_t i = 0; i < step->values.count; i++) {
		if (step->values.items[i].id == value->id &&
		    !strcmp(step->values.items[i].text, value->text))
			return true;
	}
	return false;
}

static bool is_part_of(const struct selection_step *part, const struct selection_step *whole,
		       uint64_t compared)
{
	for (size_t i = 0; i < part->values.count; i++) {
		if (is_among(&part->values.items[i], compared) &&
		    !has_value(whole, &part->values.items[i]))
			return false;
	}
	return true;
}

bool steps_agree(const struct selection_step *one, const struct selection_step *other,
		 uint64_t compared)
{
	return one->task == other->task && is_part_of(one, other, compared) &&
	       is_part_of(other, one, compared);
}

struct error *step_compile(const struct selection_step *step, const struct trace_set *set,
			   struct request *request)
{
	struct options options = { .command = &commands[COMMAND_BROWSE],
				   .given = { step->values.items, step->values.count, 0 },
				   .limit = UINT64_MAX,
				   .bare_errors = true };

	for (size_t i = 0; i < step->values.count; i++)
		options.values[step->values.items[i].id] = step->values.items[i].text;

	struct error *error = request_compile(&options, set, request);

	request->selection.filter.task = step->task;
	return error;
}

void step_append_words(const struct selection_step *step, uint64_t wanted, struct text *out)
{
	for (size_t i = 0; i < step->values.count; i++) {
		const struct option_value *value = &step->values.items[i];
		const struct option_row *row = &option_rows[value->id];

		if (!is_among(value, wanted))
			continue;
		text_repeat(out, ' ', out->length > 0);
		if (row->letter)
			text_printf(out, "-%c", row->letter);
		else
			text_printf(out, "--%s", row->name);
		if (row->argument)
			word_append(value->text, out);
	}
}
