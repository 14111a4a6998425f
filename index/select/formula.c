#include "index/select/formula.h"

#include "index/select/expression_check.h"
#include "index/select/expression_tree.h"
#include "index/select/field_names.h"
#include "lib/ascii.h"
#include "lib/i18n.h"
#include "lib/quantity.h"

#define UNIT_SAMPLE_SLICES 64

struct formula {
	struct expression *expression;
	char *text;
	size_t column;
	enum field_unit unit;
};

/* Parses from byte *@at up to a comma or the end, and moves *@at there. */
static struct error *parse_part(const char *text, size_t *at, const struct trace_set *set,
				struct formula **out)
{
	const size_t column = (size_t)(skip_spaces(text + *at) - text);
	struct expression *expression;
	struct error *error = expression_parse_value(text, at, set, &expression);
	size_t end = *at;

	*out = NULL;
	if (error)
		return error;
	if (term_word(expression->root) == FIELD_ANY) {
		expression_free(expression);
		return error_at(column, _("expected the name of a field"));
	}
	while (end > column && is_space(text[end - 1]))
		end--;
	*out = xmalloc(sizeof(**out));
	**out = (struct formula){ expression, xstrndup(text + column, end - column), column,
				  expression->root->unit };
	return NULL;
}

struct error *formula_parse(const char *text, const struct trace_set *set, struct formula **formula)
{
	size_t at = 0;
	struct error *error = parse_part(text, &at, set, formula);

	if (error || !text[at])
		return error;
	formula_free(*formula);
	*formula = NULL;
	return error_at(at, _("expected one value, not a list"));
}

struct error *formula_parse_list(const char *text, const struct trace_set *set,
				 struct formula_list *list)
{
	for (size_t at = 0;; at++) {
		struct error *error = parse_part(text, &at, set, ARRAY_ADD(list));

		if (error)
			formula_list_free(list);
		if (error || !text[at])
			return error;
	}
}

void formula_free(struct formula *formula)
{
	if (!formula)
		return;
	expression_free(formula->expression);
	free(formula->text);
	free(formula);
}

void formula_list_free(struct formula_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		formula_free(list->items[i]);
	free(list->items);
	*list = (struct formula_list){ 0 };
}

struct error *formula_check(struct formula *formula, struct index *index, struct job *job)
{
	const struct term *root = formula->expression->root;
	struct expression_doubt doubt = expression_check(formula->expression, index, job);

	/* A field of the trace's own that hides a built-in word has none of its units. */
	if (root->kind == TERM_FIELD && root->unit && root->field->kind >= FIELD_SELF &&
	    !root->field->not_in_calls) {
		struct field_names names = { 0 };

		field_names_gather(&names, index, UNIT_SAMPLE_SLICES);
		if (field_names_has(&names, field_builtins[root->field->kind]))
			formula->unit = UNIT_NONE;
		field_names_free(&names);
	}
	return doubt.error;
}

const char *formula_text(const struct formula *formula)
{
	return formula->text;
}

size_t formula_column(const struct formula *formula)
{
	return formula->column;
}

enum field_unit formula_unit(const struct formula *formula)
{
	return formula->unit;
}

enum field_kind formula_word(const struct formula *formula)
{
	return term_word(formula->expression->root);
}

bool formula_needs_whole_index(const struct formula *formula)
{
	return formula->expression->needs_whole_index;
}

bool formula_needs_tracking(const struct formula *formula)
{
	return formula && expression_needs_tracking(formula->expression);
}

struct first_value {
	struct text *kept;
	struct value *value;
	bool found;
};

static bool keep_value(void *context, const struct value *value)
{
	struct first_value *first = context;

	if (value->kind == VALUE_STRUCT || value->kind == VALUE_ARRAY)
		return false;
	*first->value = *value;
	first->kept->length = 0;
	if (value->kind == VALUE_STRING) {
		text_append(first->kept, value->bytes, value->size);
		first->value->bytes = text_terminate(first->kept);
	} else if (value->label) {
		text_append(first->kept, value->label, value->label_length);
		first->value->label = text_terminate(first->kept);
	}
	return first->found = true;
}

bool formula_evaluate(struct formula *formula, struct field_source *source, struct value *value)
{
	struct first_value first = { &source->kept, value, false };

	term_visit(formula->expression->root, formula->expression->set, source, keep_value, &first);
	return first.found;
}
