/* What the calls of OpenGL, OpenGL ES and their window systems do. */
#include "loaders/apitrace/effect.h"

/* A setting leaves out the members that are 0. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

/* clang-format off */
#define NOW .flags = RULE_IMMEDIATE
#define ANYWHERE .flags = (RULE_IMMEDIATE | RULE_NO_CONTEXT) /* NOLINT: a designator */
#define SUBJECT(field, what) .subject = (field), .kind = HANDLE_##what
#define FILLS(whose) .owner = OF_##whose, .verb = VERB_FILL
#define ONE(name) SETS({ name, 0 })
#define LIST(name, first) SETS({ name, first, FROM_LAST })
#define ALL(name, from, to) { name, from, to, SETS_ALL_INDEXES }
#define INDEXED(name, from, to) { name "{i0}", from, to, SETS_NEW_INDEX }
#define DRAWN(name, from, flags) { name, from, 0, ITEM_DRAWN | (flags) }
#define PARAMETER SETS({ "{y}", FROM_LAST })
#define BLEND_FUNCTION(how, a, b, c, d) SETS(how("GL_BLEND_SRC_RGB", a, 0), how("GL_BLEND_DST_RGB", b, 0), \
	how("GL_BLEND_SRC_ALPHA", c, 0), how("GL_BLEND_DST_ALPHA", d, 0))
#define BLEND_EQUATION(how, a, b) SETS(how("GL_BLEND_EQUATION_RGB", a, 0), how("GL_BLEND_EQUATION_ALPHA", b, 0))
#define STENCIL_FUNCTION(face, at) { "GL_STENCIL_" face "FUNC", at }, { "GL_STENCIL_" face "REF", (at) + 1 }, \
	{ "GL_STENCIL_" face "VALUE_MASK", (at) + 2 }
#define STENCIL_OPERATION(face, at) { "GL_STENCIL_" face "FAIL", at }, \
	{ "GL_STENCIL_" face "PASS_DEPTH_FAIL", (at) + 1 }, { "GL_STENCIL_" face "PASS_DEPTH_PASS", (at) + 2 }
#define ATTRIBUTE(what, index, from) { "GL_VERTEX_ATTRIB_" what "[{" #index "}]", from }
#define BINDING(what, index, from) DRAWN("GL_VERTEX_BINDING_" what "[{" #index "}]", from, 0)
/* The old way to feed an attribute overrides the new one, and the other way round. */
#define POINTER(normalized) SETS(ATTRIBUTE("ARRAY_SIZE", 0, 1), ATTRIBUTE("ARRAY_TYPE", 0, 2), \
	ATTRIBUTE("ARRAY_NORMALIZED", 0, normalized), ATTRIBUTE("ARRAY_STRIDE", 0, FROM_NEXT_TO_LAST), \
	ATTRIBUTE("ARRAY_POINTER", 0, FROM_LAST), DRAWN("GL_VERTEX_ATTRIB_ARRAY_BUFFER_BINDING[{0}]", FROM_ARRAY_BUFFER, 0), \
	ATTRIBUTE("BINDING", 0, FROM_DEFAULT), ATTRIBUTE("RELATIVE_OFFSET", 0, FROM_DEFAULT), \
	BINDING("BUFFER", 0, FROM_DEFAULT), BINDING("OFFSET", 0, FROM_DEFAULT), BINDING("STRIDE", 0, FROM_DEFAULT))
#define FORMAT(index, normalized) SETS(ATTRIBUTE("ARRAY_SIZE", index, (index) + 1), \
	ATTRIBUTE("ARRAY_TYPE", index, (index) + 2), ATTRIBUTE("ARRAY_NORMALIZED", index, normalized), \
	ATTRIBUTE("RELATIVE_OFFSET", index, FROM_LAST))
#define VERTEX_BUFFER(index, buffer) SETS(BINDING("BUFFER", index, buffer), BINDING("OFFSET", index, (buffer) + 1), \
	BINDING("STRIDE", index, (buffer) + 2), ATTRIBUTE("ARRAY_BUFFER_BINDING", index, FROM_DEFAULT), \
	ATTRIBUTE("ARRAY_POINTER", index, FROM_DEFAULT))
#define CLIENT_ARRAY(name) .owner = OF_VERTEX_ARRAY, NOW, SETS({ name "_STRIDE", FROM_NEXT_TO_LAST }, \
	{ name "_POINTER", FROM_LAST }, DRAWN(name "_BUFFER_BINDING", FROM_ARRAY_BUFFER, 0))
#define IMAGE_1D(at) { "GL_TEXTURE_INTERNAL_FORMAT", at }, { "GL_TEXTURE_WIDTH", (at) + 1 }
#define IMAGE_2D(at) IMAGE_1D(at), { "GL_TEXTURE_HEIGHT", (at) + 2 }
#define IMAGE_3D(at) IMAGE_2D(at), { "GL_TEXTURE_DEPTH", (at) + 3 }
#define LEVEL_ZERO .flags = RULE_LEVEL_ZERO
#define STORAGE(at) SETS({ "GL_RENDERBUFFER_INTERNAL_FORMAT", at }, { "GL_RENDERBUFFER_WIDTH", (at) + 1 }, \
	{ "GL_RENDERBUFFER_HEIGHT", (at) + 2 })

const struct call_rule gl_rules[] = {
	/* Contexts */
	{ "glXCreate*Context*", .action = gl_create_context, SUBJECT(FROM_RESULT, CONTEXT), ANYWHERE },
	{ "[ew]glCreate*Context*", .action = gl_create_context, SUBJECT(FROM_RESULT, CONTEXT), ANYWHERE },
	{ "CGLCreateContext", .action = gl_create_context, SUBJECT(FROM_LAST, CONTEXT), ANYWHERE },
	{ "glXMake*Current*", .action = gl_make_current, SUBJECT(FROM_LAST, CONTEXT), ANYWHERE },
	{ "[ew]glMake*Current", .action = gl_make_current, SUBJECT(FROM_LAST, CONTEXT), ANYWHERE },
	{ "CGLSetCurrentContext", .action = gl_make_current, SUBJECT(FROM_LAST, CONTEXT), ANYWHERE },
	{ "eglReleaseThread", .action = gl_make_current, .subject = FROM_NULL, ANYWHERE },
	{ "wglShareLists", .action = gl_share_lists, ANYWHERE },
	{ "glXDestroyContext", .action = gl_delete, SUBJECT(FROM_LAST, CONTEXT), ANYWHERE },
	{ "eglDestroyContext", .action = gl_delete, SUBJECT(FROM_LAST, CONTEXT), ANYWHERE },
	{ "wglDeleteContext", .action = gl_delete, SUBJECT(FROM_LAST, CONTEXT), ANYWHERE },
	{ "CGLDestroyContext", .action = gl_delete, SUBJECT(FROM_LAST, CONTEXT), ANYWHERE },
	{ "memcpy", .action = copy_to_mapping, ANYWHERE },

	/* Making and deleting objects. The first rows tell the kinds that `id` can be. */
	{ "glGenQueries", .action = gl_generate, SUBJECT(FROM_LAST, QUERY), NOW },
	{ "glCreateQueries", .action = gl_generate, SUBJECT(FROM_LAST, QUERY), NOW },
	{ "glDeleteQueries", .action = gl_delete, SUBJECT(FROM_LAST, QUERY), NOW },
	{ "glBeginQuery*", .owner = OF_SUBJECT, .verb = VERB_FILL, SUBJECT(FROM_LAST, QUERY) },
	{ "glQueryCounter", .owner = OF_SUBJECT, .verb = VERB_FILL, SUBJECT(0, QUERY) },
	{ "glGetQuery*Object*", SUBJECT(0, QUERY) },
	{ "glBeginConditionalRender", SUBJECT(0, QUERY) },
	{ "glGenTransformFeedbacks", .action = gl_generate, SUBJECT(FROM_LAST, FEEDBACK), NOW },
	{ "glCreateTransformFeedbacks", .action = gl_generate, SUBJECT(FROM_LAST, FEEDBACK), NOW },
	{ "glDeleteTransformFeedbacks", .action = gl_delete, SUBJECT(FROM_LAST, FEEDBACK), NOW },
	{ "glDrawTransformFeedback*", SUBJECT(1, FEEDBACK) },
	{ "glGenPrograms", .action = gl_generate, SUBJECT(FROM_LAST, ASSEMBLY), NOW },
	{ "glDeletePrograms", .action = gl_delete, SUBJECT(FROM_LAST, ASSEMBLY), NOW },
	{ "glIsProgram[AN]*", SUBJECT(0, ASSEMBLY) },
	{ "glGenLists", .action = gl_generate_lists, SUBJECT(FROM_RESULT, LIST), NOW },
	{ "glDeleteLists", .action = gl_delete_lists, NOW },
	{ "glFenceSync", .action = gl_generate, SUBJECT(FROM_RESULT, SYNC), NOW },
	{ "glCreateShaderProgram*", .action = gl_create_shader, SUBJECT(FROM_RESULT, PROGRAM), NOW },
	{ "glCreateShader*", .action = gl_create_shader, SUBJECT(FROM_RESULT, SHADER), NOW },
	{ "glCreateProgram", .action = gl_generate, SUBJECT(FROM_RESULT, PROGRAM), NOW },
	{ "glCreateProgramObject", .action = gl_generate, SUBJECT(FROM_RESULT, PROGRAM), NOW },
	{ "glGen[A-Z]*s", .action = gl_generate, .subject = FROM_LAST, NOW },
	{ "glCreate*s", .action = gl_generate, .subject = FROM_LAST, NOW },
	{ "glDelete*", .action = gl_delete, .subject = FROM_LAST, NOW },
	{ "glObjectLabel", .action = gl_label, .subject = 1, NOW },
	{ "glLabelObject", .action = gl_label, .subject = 1, NOW },

	/* Enables */
	{ "glEnable", .action = gl_enable, SETS(ALL("{0}", FROM_TRUE, 0), { "{u}.{0}", FROM_TRUE }) },
	{ "glDisable", .action = gl_enable, SETS(ALL("{0}", FROM_FALSE, 0), { "{u}.{0}", FROM_FALSE }) },
	{ "glEnablei", SETS({ "{0}{i1}", FROM_TRUE, 0, SETS_NEW_INDEX }) },
	{ "glDisablei", SETS({ "{0}{i1}", FROM_FALSE, 0, SETS_NEW_INDEX }) },
	{ "glEnableIndexed", SETS({ "{0}{i1}", FROM_TRUE, 0, SETS_NEW_INDEX }) },
	{ "glDisableIndexed", SETS({ "{0}{i1}", FROM_FALSE, 0, SETS_NEW_INDEX }) },

	/* Blending, depth and stencil */
	{ "glBlendFunc", BLEND_FUNCTION(ALL, 0, 1, 0, 1) },
	{ "glBlendFuncSeparate", BLEND_FUNCTION(ALL, 0, 1, 2, 3) },
	{ "glBlendFunci", BLEND_FUNCTION(INDEXED, 1, 2, 1, 2) },
	{ "glBlendFuncIndexed", BLEND_FUNCTION(INDEXED, 1, 2, 1, 2) },
	{ "glBlendFuncSeparate[iI]*", BLEND_FUNCTION(INDEXED, 1, 2, 3, 4) },
	{ "glBlendEquation", BLEND_EQUATION(ALL, 0, 0) },
	{ "glBlendEquationSeparate", BLEND_EQUATION(ALL, 0, 1) },
	{ "glBlendEquation[iI]*", BLEND_EQUATION(INDEXED, 1, 1) },
	{ "glBlendEquationSeparate[iI]*", BLEND_EQUATION(INDEXED, 1, 2) },
	{ "glBlendColor", LIST("GL_BLEND_COLOR", 0) },
	{ "glColorMask", SETS(ALL("GL_COLOR_WRITEMASK", 0, FROM_LAST)) },
	{ "glColorMask[iI]*", SETS(INDEXED("GL_COLOR_WRITEMASK", 1, FROM_LAST)) },
	{ "glLogicOp", ONE("GL_LOGIC_OP_MODE") },
	{ "glAlphaFunc*", SETS({ "GL_ALPHA_TEST_FUNC", 0 }, { "GL_ALPHA_TEST_REF", 1 }) },
	{ "glDepthFunc", ONE("GL_DEPTH_FUNC") },
	{ "glDepthMask", ONE("GL_DEPTH_WRITEMASK") },
	{ "glDepthRangeIndexed*", SETS(INDEXED("GL_DEPTH_RANGE", 1, FROM_LAST)) },
	{ "glDepthRangeArray*", SETS(INDEXED("GL_DEPTH_RANGE", 2, 0)), SLOTS(0, 1, 2) },
	{ "glDepthRange*", SETS(ALL("GL_DEPTH_RANGE", 0, FROM_LAST)) },
	{ "glStencilFunc", SETS(STENCIL_FUNCTION("", 0), STENCIL_FUNCTION("BACK_", 0)) },
	{ "glStencilOp", SETS(STENCIL_OPERATION("", 0), STENCIL_OPERATION("BACK_", 0)) },
	{ "glStencilMask", SETS({ "GL_STENCIL_WRITEMASK", 0 }, { "GL_STENCIL_BACK_WRITEMASK", 0 }) },
	{ "glStencilFuncSeparateATI", SETS({ "GL_STENCIL_FUNC", 0 }, { "GL_STENCIL_REF", 2 },
		{ "GL_STENCIL_VALUE_MASK", 3 }, STENCIL_FUNCTION("BACK_", 1)) },
	{ "glStencilFuncSeparate", .action = gl_stencil_faces, SETS(STENCIL_FUNCTION("", 1), STENCIL_FUNCTION("BACK_", 1)) },
	{ "glStencilOpSeparate", .action = gl_stencil_faces, SETS(STENCIL_OPERATION("", 1), STENCIL_OPERATION("BACK_", 1)) },
	{ "glStencilMaskSeparate", .action = gl_stencil_faces,
		SETS({ "GL_STENCIL_WRITEMASK", 1 }, { "GL_STENCIL_BACK_WRITEMASK", 1 }) },
	{ "glClearColor*", LIST("GL_COLOR_CLEAR_VALUE", 0) },
	{ "glClearDepth*", ONE("GL_DEPTH_CLEAR_VALUE") },
	{ "glClearStencil", ONE("GL_STENCIL_CLEAR_VALUE") },

	/* Rasterising */
	{ "glViewport", SETS(ALL("GL_VIEWPORT", 0, FROM_LAST)) },
	{ "glViewportIndexedf", SETS(INDEXED("GL_VIEWPORT", 1, FROM_LAST)) },
	{ "glViewportIndexedfv", SETS(INDEXED("GL_VIEWPORT", 1, 0)) },
	{ "glViewportArrayv", SETS(INDEXED("GL_VIEWPORT", 2, 0)), SLOTS(0, 1, 4) },
	{ "glScissor", SETS(ALL("GL_SCISSOR_BOX", 0, FROM_LAST)) },
	{ "glScissorIndexed", SETS(INDEXED("GL_SCISSOR_BOX", 1, FROM_LAST)) },
	{ "glScissorIndexedv", SETS(INDEXED("GL_SCISSOR_BOX", 1, 0)) },
	{ "glScissorArrayv", SETS(INDEXED("GL_SCISSOR_BOX", 2, 0)), SLOTS(0, 1, 4) },
	{ "glCullFace", ONE("GL_CULL_FACE_MODE") },
	{ "glFrontFace", ONE("GL_FRONT_FACE") },
	{ "glPolygonMode", LIST("GL_POLYGON_MODE", 0) },
	{ "glPolygonOffsetClamp", SETS({ "GL_POLYGON_OFFSET_FACTOR", 0 }, { "GL_POLYGON_OFFSET_UNITS", 1 },
		{ "GL_POLYGON_OFFSET_CLAMP", 2 }) },
	{ "glPolygonOffset*", SETS({ "GL_POLYGON_OFFSET_FACTOR", 0 }, { "GL_POLYGON_OFFSET_UNITS", 1 },
		{ "GL_POLYGON_OFFSET_CLAMP", FROM_DEFAULT }) },
	{ "glLineWidth*", ONE("GL_LINE_WIDTH") },
	{ "glPointSize", ONE("GL_POINT_SIZE") },
	{ "glSampleCoverage*", SETS({ "GL_SAMPLE_COVERAGE_VALUE", 0 }, { "GL_SAMPLE_COVERAGE_INVERT", 1 }) },
	{ "glSampleMaski", SETS({ "GL_SAMPLE_MASK_VALUE[{0}]", 1 }) },
	{ "glMinSampleShading", ONE("GL_MIN_SAMPLE_SHADING_VALUE") },
	{ "glPrimitiveRestartIndex", ONE("GL_PRIMITIVE_RESTART_INDEX"), NOW },
	{ "glProvokingVertex", ONE("GL_PROVOKING_VERTEX") },
	{ "glClipControl", SETS({ "GL_CLIP_ORIGIN", 0 }, { "GL_CLIP_DEPTH_MODE", 1 }) },
	{ "glShadeModel", ONE("GL_SHADE_MODEL") },
	{ "glMatrixMode", ONE("GL_MATRIX_MODE") },
	{ "glListBase", ONE("GL_LIST_BASE") },
	{ "glPatchParameter*", PARAMETER },
	{ "glPointParameter*", PARAMETER },
	{ "glFog[fix]*", PARAMETER },
	{ "glHint", PARAMETER },
	{ "glPixelStore*", PARAMETER, NOW },

	/* Textures and samplers */
	{ "glActiveTexture", ONE("GL_ACTIVE_TEXTURE") },
	{ "glClientActiveTexture", ONE("GL_CLIENT_ACTIVE_TEXTURE"), NOW },
	{ "glBindTexture", .action = gl_bind_texture, SETS(DRAWN("{u}.{t0}", 1, ITEM_NESTS)) },
	{ "glBindMultiTexture", .action = gl_bind_texture, SETS(DRAWN("{0}.{t1}", 2, ITEM_NESTS)) },
	{ "glBindTextureUnit", .action = gl_bind_texture_units, .flags = RULE_CHANGES },
	{ "glBindTextures", .action = gl_bind_texture_units, .flags = RULE_CHANGES },
	{ "glBindSampler", SETS(DRAWN("GL_TEXTURE{0}.GL_SAMPLER_BINDING", 1, ITEM_NESTS)) },
	{ "glBindSamplers", SETS(DRAWN("GL_TEXTURE{s}.GL_SAMPLER_BINDING", 2, ITEM_NESTS)), SLOTS(0, 1, 1) },
	{ "glBindImageTexture", SETS(DRAWN("GL_IMAGE_BINDING_NAME[{0}]", 1, 0)) },
	{ "glBindImageTextures", SETS(DRAWN("GL_IMAGE_BINDING_NAME[{s}]", 2, 0)), SLOTS(0, 1, 1) },
	{ "glSamplerParameter*", .owner = OF_SUBJECT, PARAMETER },
	{ "glTexParameter*", .owner = OF_TEXTURE_TARGET, PARAMETER },
	{ "glTextureParameter*", .owner = OF_SUBJECT, PARAMETER },
	{ "glMultiTexParameter*", .owner = OF_UNIT_TARGET, PARAMETER },
	{ "glMultiTexImage2D", FILLS(UNIT_TARGET), SETS(IMAGE_2D(3)), LEVEL_ZERO },
	{ "gl*MultiTex*Image[123]D", FILLS(UNIT_TARGET) },
	{ "glTex[IS]*2DMultisample", FILLS(TEXTURE_TARGET), SETS(IMAGE_2D(2)) },
	{ "glTexImage1D", FILLS(TEXTURE_TARGET), SETS(IMAGE_1D(2)), LEVEL_ZERO },
	{ "gl*TexImage1D", FILLS(TEXTURE_TARGET), SETS({ "GL_TEXTURE_WIDTH", FROM_ELSEWHERE },
		{ "GL_TEXTURE_INTERNAL_FORMAT", 2 }), LEVEL_ZERO },
	{ "glCopyTexImage2D", FILLS(TEXTURE_TARGET), SETS({ "GL_TEXTURE_INTERNAL_FORMAT", 2 },
		{ "GL_TEXTURE_WIDTH", 5 }, { "GL_TEXTURE_HEIGHT", 6 }), LEVEL_ZERO },
	{ "gl*TexImage2D", FILLS(TEXTURE_TARGET), SETS(IMAGE_2D(2)), LEVEL_ZERO },
	{ "gl*TexImage3D*", FILLS(TEXTURE_TARGET), SETS(IMAGE_3D(2)), LEVEL_ZERO },
	{ "glTexStorage1D", FILLS(TEXTURE_TARGET), SETS(IMAGE_1D(2)) },
	{ "glTexStorage2D", FILLS(TEXTURE_TARGET), SETS(IMAGE_2D(2)) },
	{ "glTexStorage3D*", FILLS(TEXTURE_TARGET), SETS(IMAGE_3D(2)) },
	{ "glTextureStorage1D*EXT", FILLS(SUBJECT), SETS(IMAGE_1D(3)) },
	{ "glTextureStorage2D*EXT", FILLS(SUBJECT), SETS(IMAGE_2D(3)) },
	{ "glTextureStorage3D*EXT", FILLS(SUBJECT), SETS(IMAGE_3D(3)) },
	{ "glTextureStorage1D", FILLS(SUBJECT), SETS(IMAGE_1D(2)) },
	{ "glTextureStorage2D*", FILLS(SUBJECT), SETS(IMAGE_2D(2)) },
	{ "glTextureStorage3D*", FILLS(SUBJECT), SETS(IMAGE_3D(2)) },
	{ "glTextureImage2D", FILLS(SUBJECT), SETS(IMAGE_2D(3)), LEVEL_ZERO },
	{ "glCompressedTextureImage2D", FILLS(SUBJECT), SETS(IMAGE_2D(3)), LEVEL_ZERO },
	{ "glGetTexImage", .owner = OF_TEXTURE_TARGET, .verb = VERB_USE, NOW },
	{ "glGetTex[LP]*", .owner = OF_TEXTURE_TARGET, .verb = VERB_USE, NOW },
	{ "gl*TexSubImage[123]D", FILLS(TEXTURE_TARGET) },
	{ "gl*Texture*Image[123]D", FILLS(SUBJECT) },
	{ "glClearTex*Image", FILLS(SUBJECT) },
	{ "glGenerateMipmap", FILLS(TEXTURE_TARGET) },
	{ "glGenerateTextureMipmap", FILLS(SUBJECT) },
	{ "glEGLImageTargetTexture2D", FILLS(TEXTURE_TARGET) },
	{ "glTexBuffer*", FILLS(TEXTURE_TARGET), SETS(DRAWN("GL_TEXTURE_BUFFER_DATA_STORE_BINDING", 2, 0)) },
	{ "glTextureBuffer*EXT", FILLS(SUBJECT), SETS(DRAWN("GL_TEXTURE_BUFFER_DATA_STORE_BINDING", 3, 0)) },
	{ "glTextureBuffer*", FILLS(SUBJECT), SETS(DRAWN("GL_TEXTURE_BUFFER_DATA_STORE_BINDING", 2, 0)) },

	/* Buffers */
	{ "glBindBuffer", .action = gl_bind_buffer, SETS({ "{b0}", 1 }, DRAWN("{b0}", 1, 0)), NOW },
	{ "glBindBufferBase", .action = gl_bind_buffer_index, NOW,
		SETS(DRAWN("{b0}[{1}]", 2, 0), { "{0}_START[{1}]", FROM_DEFAULT }, { "{0}_SIZE[{1}]", FROM_DEFAULT }) },
	{ "glBindBufferRange", .action = gl_bind_buffer_index, NOW,
		SETS(DRAWN("{b0}[{1}]", 2, 0), { "{0}_START[{1}]", 3 }, { "{0}_SIZE[{1}]", 4 }) },
	{ "glBindBuffersBase", .action = gl_bind_buffer_index, NOW, SLOTS(1, 2, 1),
		SETS(DRAWN("{b0}[{s}]", 3, 0), { "{0}_START[{s}]", FROM_DEFAULT }, { "{0}_SIZE[{s}]", FROM_DEFAULT }) },
	{ "glBindBuffersRange", .action = gl_bind_buffer_index, NOW, SLOTS(1, 2, 1),
		SETS(DRAWN("{b0}[{s}]", 3, 0), { "{0}_START[{s}]", 4 }, { "{0}_SIZE[{s}]", 5 }) },
	{ "glBindTransformFeedback", SUBJECT(1, FEEDBACK), SETS(DRAWN("GL_TRANSFORM_FEEDBACK_BINDING", 1, ITEM_INLINES)) },
	{ "glTransformFeedbackBuffer*", .owner = OF_SUBJECT, NOW,
		SETS(DRAWN("GL_TRANSFORM_FEEDBACK_BUFFER_BINDING[{1}]", 2, 0),
		     { "GL_TRANSFORM_FEEDBACK_BUFFER_START[{1}]", FROM_ELSEWHERE },
		     { "GL_TRANSFORM_FEEDBACK_BUFFER_SIZE[{1}]", FROM_ELSEWHERE }) },
	{ "glBuffer*Data", FILLS(BUFFER_TARGET), NOW },
	{ "glBufferStorage", FILLS(BUFFER_TARGET), NOW },
	{ "glClearBuffer*Data", FILLS(BUFFER_TARGET), NOW },
	{ "glFlushMappedBufferRange", FILLS(BUFFER_TARGET), NOW },
	{ "glGetBuffer*", .owner = OF_BUFFER_TARGET, .verb = VERB_USE, NOW },
	{ "glCopyBufferSubData", FILLS(COPY_TARGET), NOW },
	{ "glCopyImageSubData", .action = gl_copy_image },
	{ "glCopyNamedBufferSubData", FILLS(SUBJECT), .subject = 1, NOW },
	{ "glNamedBuffer*", FILLS(SUBJECT), NOW },
	{ "glClearNamedBuffer*Data", FILLS(SUBJECT), NOW },
	{ "glMapBuffer*", .action = gl_map, .owner = OF_BUFFER_TARGET, .verb = VERB_USE, NOW },
	{ "glUnmapBuffer", .action = gl_map, .owner = OF_BUFFER_TARGET, .verb = VERB_USE, NOW },
	{ "glMapNamedBuffer*", .action = gl_map, .owner = OF_SUBJECT, .verb = VERB_USE, NOW },
	{ "glUnmapNamedBuffer", .action = gl_map, .owner = OF_SUBJECT, .verb = VERB_USE, NOW },

	/* Vertex arrays */
	{ "glBindVertexArray", SETS(DRAWN("GL_VERTEX_ARRAY_BINDING", 0, ITEM_INLINES)), NOW },
	{ "glEnableVertexAttribArray", .owner = OF_VERTEX_ARRAY, SETS(ATTRIBUTE("ARRAY_ENABLED", 0, FROM_TRUE)), NOW },
	{ "glDisableVertexAttribArray", .owner = OF_VERTEX_ARRAY, SETS(ATTRIBUTE("ARRAY_ENABLED", 0, FROM_FALSE)), NOW },
	{ "glEnableVertexArrayAttrib", .owner = OF_SUBJECT, SETS(ATTRIBUTE("ARRAY_ENABLED", 1, FROM_TRUE)), NOW },
	{ "glDisableVertexArrayAttrib", .owner = OF_SUBJECT, SETS(ATTRIBUTE("ARRAY_ENABLED", 1, FROM_FALSE)), NOW },
	{ "glVertexAttribPointerNV", .owner = OF_VERTEX_ARRAY, POINTER(FROM_DEFAULT), NOW },
	{ "glVertexAttribPointer", .owner = OF_VERTEX_ARRAY, POINTER(3), NOW },
	{ "glVertexAttrib[IL]Pointer", .owner = OF_VERTEX_ARRAY, POINTER(FROM_FALSE), NOW },
	{ "glVertexAttribFormat", .owner = OF_VERTEX_ARRAY, FORMAT(0, 3), NOW },
	{ "glVertexAttrib[IL]Format", .owner = OF_VERTEX_ARRAY, FORMAT(0, FROM_FALSE), NOW },
	{ "glVertexArrayAttribFormat", .owner = OF_SUBJECT, FORMAT(1, 4), NOW },
	{ "glVertexArrayAttrib[IL]Format", .owner = OF_SUBJECT, FORMAT(1, FROM_FALSE), NOW },
	{ "glVertexAttribBinding", .owner = OF_VERTEX_ARRAY, SETS(ATTRIBUTE("BINDING", 0, 1)), NOW },
	{ "glVertexArrayAttribBinding", .owner = OF_SUBJECT, SETS(ATTRIBUTE("BINDING", 1, 2)), NOW },
	{ "glVertexAttribDivisor", .owner = OF_VERTEX_ARRAY, NOW,
		SETS(ATTRIBUTE("ARRAY_DIVISOR", 0, 1), BINDING("DIVISOR", 0, FROM_DEFAULT)) },
	{ "glVertexBindingDivisor", .owner = OF_VERTEX_ARRAY, NOW,
		SETS(BINDING("DIVISOR", 0, 1), ATTRIBUTE("ARRAY_DIVISOR", 0, FROM_DEFAULT)) },
	{ "glVertexArrayBindingDivisor", .owner = OF_SUBJECT, NOW,
		SETS(BINDING("DIVISOR", 1, 2), ATTRIBUTE("ARRAY_DIVISOR", 1, FROM_DEFAULT)) },
	{ "glBindVertexBuffer", .owner = OF_VERTEX_ARRAY, VERTEX_BUFFER(0, 1), NOW },
	{ "glBindVertexBuffers", .owner = OF_VERTEX_ARRAY, VERTEX_BUFFER(s, 2), SLOTS(0, 1, 1), NOW },
	{ "glVertexArrayVertexBuffer", .owner = OF_SUBJECT, VERTEX_BUFFER(1, 2), NOW },
	{ "glVertexArrayVertexBuffers", .owner = OF_SUBJECT, VERTEX_BUFFER(s, 3), SLOTS(1, 2, 1), NOW },
	{ "glVertexArrayElementBuffer", .owner = OF_SUBJECT, SETS(DRAWN("GL_ELEMENT_ARRAY_BUFFER_BINDING", 1, 0)), NOW },
	{ "glEnableClientState", .action = gl_client_state, SETS({ "{0}", FROM_TRUE }), NOW },
	{ "glDisableClientState", .action = gl_client_state, SETS({ "{0}", FROM_FALSE }), NOW },
	{ "glVertexPointer", CLIENT_ARRAY("GL_VERTEX_ARRAY") },
	{ "glNormalPointer", CLIENT_ARRAY("GL_NORMAL_ARRAY") },
	{ "glColorPointer", CLIENT_ARRAY("GL_COLOR_ARRAY") },
	{ "glInterleavedArrays", .action = gl_client_state, NOW },

	/* Framebuffers */
	{ "glBindFramebuffer", .action = gl_bind_framebuffer, NOW,
		SETS(DRAWN("GL_DRAW_FRAMEBUFFER_BINDING", 1, ITEM_NESTS), { "GL_READ_FRAMEBUFFER_BINDING", 1, 0, ITEM_NESTS }) },
	{ "glFramebufferTexture*", .action = gl_attach, .owner = OF_FRAMEBUFFER_TARGET, NOW },
	{ "glFramebufferRenderbuffer", .action = gl_attach, .owner = OF_FRAMEBUFFER_TARGET, NOW },
	{ "glNamedFramebufferTexture*", .action = gl_attach, .owner = OF_SUBJECT, NOW },
	{ "glNamedFramebufferRenderbuffer", .action = gl_attach, .owner = OF_SUBJECT, NOW },
	{ "glCheckFramebufferStatus", .owner = OF_FRAMEBUFFER_TARGET, .verb = VERB_USE, NOW },
	{ "glDrawBuffer", .owner = OF_DRAW_FRAMEBUFFER, SETS({ "GL_DRAW_BUFFER", 0 }) },
	{ "glDrawBuffers", .owner = OF_DRAW_FRAMEBUFFER, SETS({ "GL_DRAW_BUFFER", 1 }) },
	{ "glReadBuffer", .owner = OF_READ_FRAMEBUFFER, SETS({ "GL_READ_BUFFER", 0 }) },
	{ "gl*FramebufferDrawBuffer*", .owner = OF_SUBJECT, SETS({ "GL_DRAW_BUFFER", FROM_LAST }) },
	{ "gl*FramebufferReadBuffer", .owner = OF_SUBJECT, SETS({ "GL_READ_BUFFER", FROM_LAST }) },
	{ "glClear", FILLS(DRAW_FRAMEBUFFER) },
	{ "glClearBuffer*", FILLS(DRAW_FRAMEBUFFER) },
	{ "glBlitFramebuffer", FILLS(DRAW_FRAMEBUFFER) },
	{ "glReadPixels", .owner = OF_READ_FRAMEBUFFER, .verb = VERB_USE, NOW },
	{ "glBindRenderbuffer", SETS({ "GL_RENDERBUFFER_BINDING", 1, 0, ITEM_NESTS }), NOW },
	{ "glRenderbufferStorage", FILLS(RENDERBUFFER), STORAGE(1), NOW },
	{ "glRenderbufferStorageMultisample", FILLS(RENDERBUFFER), STORAGE(2), NOW },
	{ "glNamedRenderbufferStorage", FILLS(SUBJECT), STORAGE(1), NOW },
	{ "glNamedRenderbufferStorageMultisample", FILLS(SUBJECT), STORAGE(2), NOW },

	/* Programs */
	{ "glShaderSource", .action = gl_shader_source, FILLS(SUBJECT), NOW },
	{ "glCompileShader", .action = gl_compile_shader, .owner = OF_SUBJECT, NOW },
	{ "glAttach[SO]*", .action = gl_attach_shader, .owner = OF_SUBJECT, NOW },
	{ "glDetach[SO]*", .action = gl_detach_shader, .owner = OF_SUBJECT, NOW },
	{ "glLinkProgram", .action = gl_link, FILLS(SUBJECT), NOW },
	{ "glProgramBinary", .action = gl_link, FILLS(SUBJECT), NOW },
	{ "glUseProgramStages", .action = gl_use_stages, .owner = OF_SUBJECT },
	{ "glUseProgram*", SETS(DRAWN("GL_CURRENT_PROGRAM", 0, ITEM_INLINES)) },
	{ "glBindProgramPipeline", SETS(DRAWN("GL_PROGRAM_PIPELINE_BINDING", 0, ITEM_NESTS)) },
	{ "glActiveShaderProgram", .owner = OF_SUBJECT, SETS({ "GL_ACTIVE_PROGRAM", 1 }) },
	{ "glBindProgram", SUBJECT(1, ASSEMBLY), SETS(DRAWN("{0}.GL_PROGRAM_BINDING_ARB", 1, 0)) },
	{ "glGetUniformLocation", .action = gl_locate_uniform, .owner = OF_SUBJECT, .verb = VERB_USE, NOW },
	{ "glGetProgramResourceLocation", .action = gl_locate_uniform, .owner = OF_SUBJECT, .verb = VERB_USE, NOW },
	{ "glUniformBlockBinding", .owner = OF_SUBJECT, SETS({ "GL_UNIFORM_BLOCK_BINDING[{1}]", 2 }) },
	{ "glUniform[1-4HM]*", .action = gl_uniform, .flags = RULE_CHANGES },
	{ "glProgramUniform[1-4HM]*", .action = gl_uniform, .owner = OF_SUBJECT, .flags = RULE_CHANGES },

	/* What is not modelled, and makes items unknown */
	{ "glNewList", .action = gl_new_list, FILLS(SUBJECT), NOW },
	{ "glEndList", .action = end_recording, NOW },
	{ "glCallList", .action = gl_call_lists },
	{ "glCallLists", .action = gl_call_lists },
	{ "glPushAttrib", .action = gl_push_attributes },
	{ "glPopAttrib", .action = gl_pop_attributes, .flags = RULE_CHANGES },
	{ "glPushClientAttrib", .action = gl_push_attributes, NOW },
	{ "glPopClientAttrib", .action = gl_pop_attributes, .flags = RULE_IMMEDIATE | RULE_CHANGES },
	{ 0 },
};
/* clang-format on */
