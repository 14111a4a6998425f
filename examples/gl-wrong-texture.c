/*
 * The program behind gl-wrong-texture.trace. It draws a floor, a crate and a health bar for 48
 * frames. In one of them the crate flashes with the font's texture, because of a bug in
 * texture_for().
 *
 *   gcc -O2 -o game gl-wrong-texture.c -lGL -lX11 -lm
 *   apitrace trace --output gl-wrong-texture.trace ./game
 */
#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <GL/glx.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>

#define FRAMES 48
#define RELOAD_FRAME 31
#define WINDOW_SIDE 64
#define TEXTURE_SIDE 16

enum material {
	GRASS,
	WOOD,
	FONT,
	MATERIALS,
};

static const char *const material_names[MATERIALS] = { "grass", "wood", "font" };
static const uint32_t material_colours[MATERIALS] = { 0xff30a040, 0xff2060a0, 0xffffffff };

static const char vertex_source[] = "#version 120\n"
				    "uniform mat4 model;\n"
				    "attribute vec2 corner;\n"
				    "varying vec2 uv;\n"
				    "void main() {\n"
				    "    uv = corner * 0.5 + 0.5;\n"
				    "    gl_Position = model * vec4(corner, 0.0, 1.0);\n"
				    "}\n";
static const char fragment_source[] = "#version 120\n"
				      "uniform sampler2D image;\n"
				      "varying vec2 uv;\n"
				      "void main() {\n"
				      "    gl_FragColor = texture2D(image, uv);\n"
				      "}\n";

static GLuint textures[MATERIALS], last_uploaded;
static GLint model_location;

static void push_group(const char *label)
{
	glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, label);
}

static void add_shader(GLuint program, GLenum kind, const char *source)
{
	const GLuint shader = glCreateShader(kind);
	GLint compiled;

	glShaderSource(shader, 1, &source, NULL);
	glCompileShader(shader);
	glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
	glAttachShader(program, shader);
}

static void upload_texture(enum material material)
{
	uint32_t pixels[TEXTURE_SIDE * TEXTURE_SIDE];

	for (int i = 0; i < TEXTURE_SIDE * TEXTURE_SIDE; i++)
		pixels[i] = (i / 4 ^ i / TEXTURE_SIDE / 4) & 1 ? material_colours[material]
							       : 0xff000000;
	glBindTexture(GL_TEXTURE_2D, textures[material]);
	glObjectLabel(GL_TEXTURE, textures[material], -1, material_names[material]);
	glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, TEXTURE_SIDE, TEXTURE_SIDE, 0, GL_RGBA,
		     GL_UNSIGNED_BYTE, pixels);
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
}

static void load_level(void)
{
	static const GLfloat corners[] = { -1, -1, 1, -1, -1, 1, 1, 1 };
	GLuint buffer;

	push_group("Load level");

	const GLuint program = glCreateProgram();

	add_shader(program, GL_VERTEX_SHADER, vertex_source);
	add_shader(program, GL_FRAGMENT_SHADER, fragment_source);
	glBindAttribLocation(program, 0, "corner");
	glLinkProgram(program);
	glUseProgram(program);
	model_location = glGetUniformLocation(program, "model");
	glGenBuffers(1, &buffer);
	glBindBuffer(GL_ARRAY_BUFFER, buffer);
	glBufferData(GL_ARRAY_BUFFER, sizeof(corners), corners, GL_STATIC_DRAW);
	glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, NULL);
	glEnableVertexAttribArray(0);
	glGenTextures(MATERIALS, textures);
	for (enum material material = 0; material < MATERIALS; material++)
		upload_texture(material);
	glPopDebugGroup();
}

static void reload_font(void)
{
	push_group("Reload font");
	glDebugMessageInsert(GL_DEBUG_SOURCE_APPLICATION, GL_DEBUG_TYPE_MARKER, 0,
			     GL_DEBUG_SEVERITY_NOTIFICATION, -1, "font.png changed on disk");
	upload_texture(FONT);
	last_uploaded = textures[FONT];
	glPopDebugGroup();
}

/* The bug: a freshly uploaded texture goes to whoever asks next, whatever they asked for. */
static GLuint texture_for(enum material material)
{
	const GLuint texture = last_uploaded ? last_uploaded : textures[material];

	last_uploaded = 0;
	return texture;
}

static void draw(const char *label, enum material material, float size, float angle, float y)
{
	const float c = size * cosf(angle), s = size * sinf(angle);
	const GLfloat model[16] = { c, s, 0, 0, -s, c, 0, 0, 0, 0, 1, 0, 0, y, 0, 1 };

	push_group(label);
	glBindTexture(GL_TEXTURE_2D, texture_for(material));
	glUniformMatrix4fv(model_location, 1, GL_FALSE, model);
	glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
	glPopDebugGroup();
}

static void draw_frame(int frame)
{
	glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
	push_group("Scene");
	draw("Floor", GRASS, 1, 0, -1);
	if (frame == RELOAD_FRAME)
		reload_font();
	draw("Crate", WOOD, 0.3F, 0.1F * (float)frame, 0);
	glPopDebugGroup();
	push_group("HUD");
	if (!glIsEnabled(GL_BLEND))
		glEnable(GL_BLEND);
	draw("Health", FONT, 0.1F, 0, 0.8F);
	glDisable(GL_BLEND);
	glPopDebugGroup();
	glGetError();
}

int main(void)
{
	int wanted[] = { GLX_RGBA, GLX_DOUBLEBUFFER, GLX_DEPTH_SIZE, 16, None };
	Display *display = XOpenDisplay(NULL);
	XVisualInfo *visual =
		display ? glXChooseVisual(display, DefaultScreen(display), wanted) : NULL;

	if (!visual) {
		fputs("no display with OpenGL\n", stderr);
		return 1;
	}

	const Window root = DefaultRootWindow(display);
	XSetWindowAttributes attributes = {
		.colormap = XCreateColormap(display, root, visual->visual, AllocNone),
	};
	const Window window =
		XCreateWindow(display, root, 0, 0, WINDOW_SIDE, WINDOW_SIDE, 0, visual->depth,
			      InputOutput, visual->visual, CWColormap, &attributes);

	XMapWindow(display, window);
	glXMakeCurrent(display, window, glXCreateContext(display, visual, NULL, True));
	printf("%s, %s\n", glGetString(GL_RENDERER), glGetString(GL_VERSION));
	load_level();
	for (int frame = 0; frame < FRAMES; frame++) {
		draw_frame(frame);
		glXSwapBuffers(display, window);
	}
	glXMakeCurrent(display, None, NULL);
	return 0;
}
