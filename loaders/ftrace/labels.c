/* Compares a word that a user typed with the names and forms that a print format gives a number. */
#include "loaders/ftrace/plan.h"
#include "loaders/ftrace/render.h"

static bool prints_only(const struct step_detail *step, const struct event_field *field)
{
	return step->value && step->value->field == field && !step->value->many_fields;
}

/* Looks @word up in the tables and strings of the tree at @node. */
static uint32_t search_tree(const struct print_node *node, const struct kernel_record *record,
			    struct span word)
{
	uint32_t facts =
		node->kind == NODE_STRING && span_equal(node->string, word) ? WORD_DEFINED : 0;

	for (uint32_t i = 0; i < node->entry_count; i++) {
		const uint64_t bits = node->entries[i].key;

		if (!span_equal(node->entries[i].name, word))
			continue;
		facts |= WORD_DEFINED;
		if (node->kind == NODE_FLAGS && bits &&
		    (evaluate_number(node->operands[0], record) & bits) == bits)
			facts |= WORD_SET;
	}
	for (size_t i = 0; i < COUNT_OF(node->operands); i++) {
		if (node->operands[i])
			facts |= search_tree(node->operands[i], record, word);
	}
	return facts;
}

static uint32_t compare_shown(struct text *shown, struct span word)
{
	const bool same =
		shown->length && span_equal(span_trim(span_of(shown->data, shown->length)), word);

	shown->length = 0;
	return same ? WORD_DEFINED | WORD_SHOWN : 0;
}

uint32_t render_test_word(struct kernel *kernel, const struct event_format *format,
			  const struct event_field *field, const uint8_t *payload, uint32_t size,
			  struct span word)
{
	const struct print_plan *plan = plan_of(kernel, format);
	const struct kernel_record record = { kernel, payload, size };
	struct text shown = { 0 };
	uint32_t facts = 0;

	if (plan->kind != PLAN_STEPS || field->shape != FIELD_NUMBER)
		return 0;
	for (const struct print_step *at = plan->steps; at->kind != STEP_END; at++) {
		const struct step_detail *step = at->detail;

		if (!step)
			continue;
		if (!prints_only(step, field) || !is_joint(step->literal))
			facts |= compare_shown(&shown, word);
		if (!prints_only(step, field))
			continue;
		if (shown.length)
			text_append(&shown, step->literal.data, step->literal.length);
		step_convert(step, &record, &shown);
		facts |= search_tree(step->value, &record, word);
	}
	facts |= compare_shown(&shown, word);
	text_free(&shown);
	return facts;
}
