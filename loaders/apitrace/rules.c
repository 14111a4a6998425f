#include "loaders/apitrace/rules.h"

#include "loaders/apitrace/effect.h"

/* OpenGL's arguments that name objects, whatever the function. */
static const struct {
	const char *pattern;
	enum handle_kind kind;
} gl_arguments[] = {
	{ "texture", HANDLE_TEXTURE },
	{ "textures", HANDLE_TEXTURE },
	{ "origtexture", HANDLE_TEXTURE },
	{ "buffer", HANDLE_BUFFER },
	{ "buffers", HANDLE_BUFFER },
	{ "readBuffer", HANDLE_BUFFER },
	{ "writeBuffer", HANDLE_BUFFER },
	{ "program", HANDLE_PROGRAM },
	{ "programObj", HANDLE_PROGRAM },
	{ "containerObj", HANDLE_PROGRAM },
	{ "shader", HANDLE_SHADER },
	{ "shaders", HANDLE_SHADER },
	{ "shaderObj", HANDLE_SHADER },
	{ "attachedObj", HANDLE_SHADER },
	{ "obj", HANDLE_SHADER },
	{ "pipeline", HANDLE_PIPELINE },
	{ "pipelines", HANDLE_PIPELINE },
	{ "array", HANDLE_VERTEX_ARRAY },
	{ "arrays", HANDLE_VERTEX_ARRAY },
	{ "vaobj", HANDLE_VERTEX_ARRAY },
	{ "framebuffer", HANDLE_FRAMEBUFFER },
	{ "framebuffers", HANDLE_FRAMEBUFFER },
	{ "readFramebuffer", HANDLE_FRAMEBUFFER },
	{ "drawFramebuffer", HANDLE_FRAMEBUFFER },
	{ "renderbuffer", HANDLE_RENDERBUFFER },
	{ "renderbuffers", HANDLE_RENDERBUFFER },
	{ "sampler", HANDLE_SAMPLER },
	{ "samplers", HANDLE_SAMPLER },
	{ "xfb", HANDLE_FEEDBACK },
	{ "list", HANDLE_LIST },
	{ "sync", HANDLE_SYNC },
	{ "ctx", HANDLE_CONTEXT },
	{ "hglrc*", HANDLE_CONTEXT },
	{ "share", HANDLE_CONTEXT },
	{ "shareList", HANDLE_CONTEXT },
	{ "share_*", HANDLE_CONTEXT },
	{ "hShareContext", HANDLE_CONTEXT },
};

size_t length_without_vendor(const char *name)
{
	static const char *const vendors[] = { "ARB",  "EXT",	"OES", "KHR",  "NV",
					       "AMD",  "APPLE", "ATI", "MESA", "ANGLE",
					       "SGIS", "SGIX",	"SGI", "IMG",  "OVR" };
	const size_t length = strlen(name);

	for (size_t i = 0; i < COUNT_OF(vendors); i++) {
		const size_t rest = length - strlen(vendors[i]);

		if (length > strlen(vendors[i]) && !strcmp(name + rest, vendors[i]))
			return rest - (name[rest - 1] == '_');
	}
	return length;
}

/* @bare is @name without its vendor. */
static const struct call_rule *find_rule(const struct call_rule *rule, const char *name,
					 const char *bare)
{
	for (; rule->pattern; rule++) {
		if (name_matches(rule->pattern, bare) || name_matches(rule->pattern, name))
			return rule;
	}
	return NULL;
}

static void find_gl_rules(const struct signature *function, struct function_rules *rules)
{
	const char *name = function->name.text;
	char *bare = xstrndup(name, length_without_vendor(name));
	const struct call_rule *rule = rules->rule = find_rule(gl_rules, name, bare);

	for (uint32_t i = 0; i < function->count; i++) {
		for (size_t row = 0; row < COUNT_OF(gl_arguments) && !rules->handles[i]; row++) {
			if (name_matches(gl_arguments[row].pattern, function->members[i].name.text))
				rules->handles[i] = gl_arguments[row].kind;
		}
	}
	if (rule && rule->kind) {
		const int64_t count = function->count;
		const int64_t field = rule->subject == FROM_RESULT ? count
				      : rule->subject < 0	   ? count + rule->subject
								   : rule->subject;

		if (field >= 0 && field <= count)
			rules->handles[field] = rule->kind;
	}
	rules->reads_bindings = name_matches("glDispatchCompute*", name) ||
				(function->meaning == MEANS_DRAW &&
				 !name_matches("glClear*", name) && !name_matches("glBlit*", name));
	free(bare);
}

static void find_d3d_rules(const struct signature *function, struct function_rules *rules)
{
	static const char *const devices[] = { "IDirect3DDevice*::*", "ID3D10Device*::*",
					       "ID3D11DeviceContext*::*" };
	const char *name = function->name.text, *colons = strstr(name, "::");
	const char *method = colons ? colons + 2 : name;

	for (size_t i = 0; i < COUNT_OF(devices); i++)
		rules->is_device |= name_matches(devices[i], name);
	if (rules->is_device)
		rules->rule = find_rule(d3d_device_rules, method, method);
	if (!rules->rule)
		rules->rule = find_rule(d3d_object_rules, method, method);
	for (uint32_t i = 0; i < function->count; i++) {
		const char *argument = function->members[i].name.text;

		if (!strcmp(argument, "this") ||
		    (*argument == 'p' &&
		     (!name_matches("p*Data", argument) || !strcmp(argument, "pStreamData") ||
		      !strcmp(argument, "pIndexData"))))
			rules->handles[i] = HANDLE_INTERFACE;
	}
	if (name_matches("Direct3DCreate[89]", name))
		rules->handles[function->count] = HANDLE_INTERFACE;
	rules->reads_bindings = rules->is_device && (name_matches("Draw*", method) ||
						     name_matches("Dispatch*", method));
}

void rules_find(const struct signature *function, struct function_rules *rules)
{
	static const char *const direct3d[] = { "I*::*", "Direct3D*", "D3D*", "CreateDXGI*" };

	for (size_t i = 0; i < COUNT_OF(direct3d); i++)
		rules->is_direct3d |= name_matches(direct3d[i], function->name.text);
	if (rules->is_direct3d)
		find_d3d_rules(function, rules);
	else
		find_gl_rules(function, rules);
}
