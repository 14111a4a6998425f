/* Works out expression trees for one event. */
#include "lib/limits.h"
#include "lib/number.h"
#include "loaders/ftrace/conversion.h"
#include "loaders/ftrace/expression.h"
#include "loaders/ftrace/lexer.h"

static uint64_t divide(uint64_t a, uint64_t b, bool is_signed)
{
	if (!b)
		return 0;
	if (!is_signed)
		return a / b;
	return b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
}

static bool is_less(uint64_t a, uint64_t b, bool is_signed)
{
	return is_signed ? (int64_t)a < (int64_t)b : a < b;
}

static uint64_t evaluate_binary(const struct print_node *node, const struct kernel_record *record)
{
	const bool is_signed = node->operand_type.is_signed;
	const uint64_t a =
		c_convert(evaluate_number(node->operands[0], record), node->operand_type);
	const uint64_t b =
		c_convert(evaluate_number(node->operands[1], record), node->operand_type);

	switch (node->operation) {
	case '&':
		return a & b;
	case '|':
		return a | b;
	case '^':
		return a ^ b;
	case '+':
		return a + b;
	case '-':
		return a - b;
	case '*':
		return a * b;
	case '/':
		return divide(a, b, is_signed);
	case '%':
		return b ? a - divide(a, b, is_signed) * b : 0;
	case PAIR('<', '<'):
		return b < 64 ? a << b : 0;
	case PAIR('>', '>'):
		return is_signed ? (uint64_t)((int64_t)a >> MIN(b, 63)) : b < 64 ? a >> b : 0;
	case '<':
		return is_less(a, b, is_signed);
	case '>':
		return is_less(b, a, is_signed);
	case PAIR('<', '='):
		return !is_less(b, a, is_signed);
	case PAIR('>', '='):
		return !is_less(a, b, is_signed);
	case PAIR('=', '='):
		return a == b;
	case PAIR('!', '='):
		return a != b;
	case PAIR('&', '&'):
		return a && b;
	default:
		return a || b;
	}
}

static const struct print_node *chosen(const struct print_node *choice,
				       const struct kernel_record *record)
{
	return choice->operands[evaluate_number(choice->operands[0], record) ? 1 : 2];
}

static uint64_t evaluate_element(const struct print_node *node, const struct kernel_record *record)
{
	const struct span bytes = evaluate_bytes(node->operands[0], record);

	if (bytes.length < node->type.size)
		return 0;
	return load_unsigned(bytes.data, node->type.size, record->kernel->big_endian);
}

uint64_t evaluate_operation(const struct print_node *node, const struct kernel_record *record)
{
	uint64_t value;

	switch (node->kind) {
	case NODE_BINARY:
		value = evaluate_binary(node, record);
		break;
	case NODE_CHOICE:
		value = evaluate_number(chosen(node, record), record);
		break;
	case NODE_ELEMENT:
		value = evaluate_element(node, record);
		break;
	case NODE_LENGTH:
		value = evaluate_bytes(node->operands[0], record).length;
		break;
	case NODE_SWAP:
		value = __builtin_bswap64(evaluate_number(node->operands[0], record)) >>
			(64 - 8 * node->type.size);
		break;
	default:
		value = evaluate_number(node->operands[0], record);
	}
	return c_convert(value, node->type);
}

struct span evaluate_bytes(const struct print_node *node, const struct kernel_record *record)
{
	switch (node->kind) {
	case NODE_STRING:
		return node->string;
	case NODE_CHOICE:
		return evaluate_bytes(chosen(node, record), record);
	case NODE_LOCATED:
		return located_bytes((uint32_t)evaluate_number(node->operands[0], record),
				     record->payload, record->size);
	case NODE_ADVANCE: {
		const uint64_t count = evaluate_number(node->operands[1], record);

		return span_after(evaluate_bytes(node->operands[0], record),
				  MIN(count, UINT32_MAX) * node->operand_type.size);
	}
	default:
		return field_bytes(node->field, record->payload, record->size);
	}
}

static uint64_t table_value(const struct print_node *node, const struct kernel_record *record)
{
	return c_convert(evaluate_number(node->operands[0], record), node->operand_type);
}

static void append_symbolic(const struct print_node *node, const struct kernel_record *record,
			    struct text *out)
{
	const uint64_t value = table_value(node, record);

	for (uint32_t i = 0; i < node->entry_count; i++) {
		if (node->entries[i].key == value) {
			append_span(out, node->entries[i].name);
			return;
		}
	}
	append_address(out, value);
}

static void append_flags(const struct print_node *node, const struct kernel_record *record,
			 struct text *out)
{
	const struct table_entry *entry = node->entries;
	uint64_t value = table_value(node, record);

	for (uint32_t left = node->entry_count; value && left; left--, entry++) {
		if ((value & entry->key) != entry->key || !entry->key)
			continue;
		value &= ~entry->key;
		append_span(out, entry->name);
		if (value)
			append_span(out, node->string);
	}
	if (value)
		append_address(out, value);
}

/* The bytes of the first operand, cut to as many elements of @size as the second counts. */
static struct span counted_bytes(const struct print_node *node, const struct kernel_record *record,
				 size_t size)
{
	struct span bytes = evaluate_bytes(node->operands[0], record);
	const uint64_t count = evaluate_number(node->operands[1], record);

	bytes.length = (int64_t)count < 0 ? 0 : MIN(bytes.length / size, count) * size;
	return bytes;
}

static void append_array(const struct print_node *node, const struct kernel_record *record,
			 struct text *out)
{
	const uint64_t given = evaluate_number(node->operands[2], record);
	const size_t size = given == 2 || given == 4 || given == 8 ? (size_t)given : 1;
	const struct span bytes = counted_bytes(node, record, size);

	for (size_t at = 0; at < bytes.length; at += size) {
		if (at)
			text_char(out, ' ');
		text_unsigned(out,
			      load_unsigned(bytes.data + at, size, record->kernel->big_endian));
	}
}

struct span saved_stack(const struct kernel *kernel, struct span bytes)
{
	const size_t word = kernel->long_size;
	size_t length = 0;

	/* No code lies as low as a count. Some kernels store none. */
	if (bytes.length >= word &&
	    load_unsigned(bytes.data, word, kernel->big_endian) <= UINT8_MAX)
		bytes = span_after(bytes, word);
	while (length + word <= bytes.length &&
	       load_unsigned(bytes.data + length, word, kernel->big_endian))
		length += word;
	return span_of(bytes.data, length);
}

static void append_saved_stack(struct kernel *kernel, struct span bytes, struct text *out)
{
	const size_t most = out->length + LIMIT_PRINT_TEXT_BYTES;

	for (bytes = saved_stack(kernel, bytes); bytes.length && out->length <= most;
	     bytes = span_after(bytes, kernel->long_size)) {
		text_string(out, "\n=> ");
		append_symbol(out, kernel,
			      load_unsigned(bytes.data, kernel->long_size, kernel->big_endian),
			      true);
	}
}

/* A pointer to a string in the kernel, which the recording has only if it is a constant. */
static void append_kernel_string(const struct print_node *node, const struct kernel_record *record,
				 struct text *out)
{
	const uint64_t address = kernel_address(record->kernel, evaluate_number(node, record));
	const struct span *string = string_table_find(kernel_strings(record->kernel), address);

	if (string)
		append_span(out, *string);
	else if (node->kind != NODE_CONSTANT)
		text_hex(out, address);
}

void evaluate_text(const struct print_node *node, const struct kernel_record *record,
		   struct text *out)
{
	while (node->kind == NODE_CHOICE)
		node = chosen(node, record);
	switch (node->kind) {
	case NODE_STRING:
		append_span(out, node->string);
		break;
	case NODE_FIELD_BYTES:
	case NODE_ADVANCE:
	case NODE_LOCATED:
		append_span(out, span_string(evaluate_bytes(node, record)));
		break;
	case NODE_SYMBOLIC:
		append_symbolic(node, record, out);
		break;
	case NODE_FLAGS:
		append_flags(node, record, out);
		break;
	case NODE_HEX:
		append_hex_bytes(out, counted_bytes(node, record, 1), node->string.data[0]);
		break;
	case NODE_ARRAY:
		append_array(node, record, out);
		break;
	case NODE_STACK:
		append_saved_stack(record->kernel, evaluate_bytes(node->operands[0], record), out);
		break;
	case NODE_BITMASK:
		append_bitmask(out, record->kernel, evaluate_bytes(node->operands[0], record),
			       SIZE_MAX);
		break;
	case NODE_CPUMASK:
		append_bit_list(out, record->kernel, evaluate_bytes(node->operands[0], record),
				SIZE_MAX);
		break;
	default:
		append_kernel_string(node, record, out);
	}
}
