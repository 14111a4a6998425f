#include "index/select/formula.h"

#include "index/select/expression_tree.h"
#include "index/select/field_names.h"
#include "lib/i18n.h"

struct formula {
	struct expression *expression;
	struct field *field;
	char *text;
	size_t column;
};

static struct error *parse_part(const char *whole, const char *start, const char *end,
				const struct trace_set *set, struct formula **out)
{
	struct formula *formula = xcalloc(1, sizeof(*formula));

	start += strspn(start, " ");
	while (end > start && end[-1] == ' ')
		end--;
	formula->text = xstrndup(start, (size_t)(end - start));
	formula->column = (size_t)(start - whole);

	struct error *error = expression_parse(formula->text, set, &formula->expression);

	if (!error && (formula->expression->root->kind != TERM_COMPARISON ||
		       formula->expression->root->comparison->relation != RELATION_SET))
		error = error_at(0, _("expected the name of a field"));
	if (error) {
		error->column += (int32_t)formula->column;
		formula_free(formula);
		*out = NULL;
		return error;
	}
	formula->field = &formula->expression->root->comparison->field;
	*out = formula;
	return NULL;
}

struct error *formula_parse(const char *text, const struct trace_set *set, struct formula **formula)
{
	return parse_part(text, text, text + strlen(text), set, formula);
}

struct error *formula_parse_list(const char *text, const struct trace_set *set,
				 struct formula_list *list)
{
	for (const char *start = text, *end;; start = end + 1) {
		end = start + strcspn(start, ",");

		struct error *error = parse_part(text, start, end, set, ARRAY_ADD(list));

		if (error)
			formula_list_free(list);
		if (error || !*end)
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

struct error *formula_check(struct formula *formula, struct index *index)
{
	struct field_names names = { 0 };

	field_names_gather(&names, index, 64);

	struct error *error = field_names_check(&names, formula->expression);

	if (error)
		error->column += (int32_t)formula->column;
	field_names_free(&names);
	return error;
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
	return formula->field->kind == FIELD_TIME	? UNIT_TIME
	       : formula->field->kind == FIELD_DURATION ? UNIT_DURATION
							: UNIT_NONE;
}

enum field_kind formula_word(const struct formula *formula)
{
	return formula->field->kind;
}

bool formula_needs_whole_index(const struct formula *formula)
{
	return field_needs_whole_index(formula->field);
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

	field_visit(formula->field, formula->expression->set, source, keep_value, &first);
	return first.found;
}
