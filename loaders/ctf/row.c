/* An event's text for a narrow row: the payload first, then the contexts that all repeat. */
#include "loaders/ctf/print.h"

/* Where the last of the scopes in braces begins, or @from if there is only one. */
static size_t last_scope(const struct text *text, size_t from)
{
	size_t found = from, depth = 0;
	bool quoted = false;

	for (size_t at = from; at < text->length; at++) {
		const char byte = text->data[at];

		if (quoted && byte == '\\')
			at++;
		else if (byte == '"')
			quoted = !quoted;
		else if (!quoted && byte == '{' && !depth++)
			found = at;
		else if (!quoted && byte == '}' && depth)
			depth--;
	}
	return found;
}

void ctf_row_text(struct trace *trace, const struct event *event, struct text *out)
{
	const size_t start = out->length;

	ctf_text(trace, event, out);

	const char *const scopes = strstr(text_terminate(out) + start, ": {");
	const size_t first = scopes ? (size_t)(scopes - out->data) + strlen(": ") : out->length;
	const size_t payload = last_scope(out, first);

	if (payload < first + strlen("{ }, "))
		return;

	char *const contexts = xstrndup(out->data + first, payload - first - strlen(", "));

	memmove(out->data + first, out->data + payload, out->length - payload);
	out->length -= payload - first;
	text_string(out, "  ");
	text_string(out, contexts);
	free(contexts);
}
