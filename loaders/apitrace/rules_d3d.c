/*
 * What the methods of Direct3D 8 to 11 do. An item is named as its setter is, less the "Set", with
 * its slot in brackets. Argument 0 is `this`.
 */
#include "loaders/apitrace/effect.h"

/* A setting leaves out the members that are 0. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

/* clang-format off */
#define DRAWN(name, from) { name, from, 0, ITEM_DRAWN | ITEM_NESTS }
#define ONE(name) SETS(DRAWN(name, 1))
#define PER_SLOT(name) SETS(DRAWN(name "[{1}]", 2))
#define RUN(name, width) SETS(DRAWN(name "[{s}]", 3)), SLOTS(1, 2, width)
#define CONSTANTS(name, width) { "Set" name, SETS({ name "[{s}]", 2 }), SLOTS(1, 3, width) }
#define STAGE(stage) \
	{ stage "SetShader", ONE(stage "Shader") }, \
	{ stage "SetConstantBuffers*", RUN(stage "ConstantBuffers", 1) }, \
	{ stage "SetShaderResources", RUN(stage "ShaderResources", 1) }, \
	{ stage "SetSamplers", RUN(stage "Samplers", 1) }
#define FILLS(field) .owner = OF_SUBJECT, .subject = (field), .verb = VERB_FILL

const struct call_rule d3d_device_rules[] = {
	/* Direct3D 8 and 9 */
	{ "SetRenderState", SETS({ "RenderState.{1}", 2 }) },
	{ "SetSamplerState", SETS({ "SamplerState[{1}].{2}", 3 }) },
	{ "SetTextureStageState", SETS({ "TextureStageState[{1}].{2}", 3 }) },
	{ "SetTransform", SETS({ "Transform.{1}", 2 }) },
	{ "MultiplyTransform", SETS({ "Transform.{1}", FROM_ELSEWHERE }) },
	{ "SetTexture", PER_SLOT("Texture") },
	{ "SetRenderTarget", .action = d3d_set_render_target, PER_SLOT("RenderTarget") },
	{ "SetDepthStencilSurface", ONE("DepthStencilSurface") },
	{ "SetViewport", ONE("Viewport") },
	{ "SetScissorRect", ONE("ScissorRect") },
	{ "SetMaterial", ONE("Material") },
	{ "SetLight", PER_SLOT("Light") },
	{ "LightEnable", PER_SLOT("LightEnable") },
	{ "SetClipPlane", PER_SLOT("ClipPlane") },
	{ "SetClipStatus", ONE("ClipStatus") },
	{ "SetCurrentTexturePalette", ONE("CurrentTexturePalette") },
	{ "SetSoftwareVertexProcessing", ONE("SoftwareVertexProcessing") },
	{ "SetNPatchMode", ONE("NPatchMode") },
	{ "SetFVF", SETS({ "FVF", 1 }, { "VertexDeclaration", FROM_ELSEWHERE }) },
	{ "SetVertexDeclaration", SETS(DRAWN("VertexDeclaration", 1), { "FVF", FROM_ELSEWHERE }) },
	{ "SetVertexShader", ONE("VertexShader") },
	{ "SetPixelShader", ONE("PixelShader") },
	{ "SetIndices", ONE("Indices") },
	{ "SetStreamSource", SETS(DRAWN("StreamSource[{1}]", 2), { "StreamSource[{1}].OffsetInBytes", 3 },
		{ "StreamSource[{1}].Stride", 4 }) },
	{ "SetStreamSourceFreq", PER_SLOT("StreamSourceFreq") },
	CONSTANTS("VertexShaderConstantF", 4),
	CONSTANTS("VertexShaderConstantI", 4),
	CONSTANTS("VertexShaderConstantB", 1),
	CONSTANTS("PixelShaderConstantF", 4),
	CONSTANTS("PixelShaderConstantI", 4),
	CONSTANTS("PixelShaderConstantB", 1),
	/* Drawing from the program's own memory unbinds the buffers that it stands in for. */
	{ "DrawPrimitiveUP", SETS({ "StreamSource[0]", FROM_NULL }, { "StreamSource[0].OffsetInBytes", FROM_DEFAULT },
		{ "StreamSource[0].Stride", FROM_DEFAULT }) },
	{ "DrawIndexedPrimitiveUP", SETS({ "StreamSource[0]", FROM_NULL }, { "Indices", FROM_NULL },
		{ "StreamSource[0].OffsetInBytes", FROM_DEFAULT }, { "StreamSource[0].Stride", FROM_DEFAULT }) },
	{ "Reset", .action = d3d_clear_state, .flags = RULE_CHANGES },
	{ "BeginStateBlock", .action = d3d_begin_block, .flags = RULE_IMMEDIATE },
	{ "EndStateBlock", .action = d3d_end_block, .flags = RULE_IMMEDIATE },
	{ "CreateStateBlock", .action = d3d_create_block, .flags = RULE_IMMEDIATE },
	{ "ApplyStateBlock", .action = d3d_forget_state, .flags = RULE_CHANGES },
	{ "ResetEx", .action = d3d_forget_state, .flags = RULE_CHANGES },
	{ "UpdateTexture", FILLS(2) },
	{ "UpdateSurface", FILLS(3) },
	{ "StretchRect", FILLS(3) },
	{ "ColorFill", FILLS(1) },
	{ "GetRenderTargetData", FILLS(2) },

	/* Direct3D 10 and 11 */
	STAGE("VS"), STAGE("HS"), STAGE("DS"), STAGE("GS"), STAGE("PS"), STAGE("CS"),
	{ "CSSetUnorderedAccessViews", RUN("CSUnorderedAccessViews", 1) },
	{ "IASetInputLayout", ONE("IAInputLayout") },
	{ "IASetPrimitiveTopology", ONE("IAPrimitiveTopology") },
	{ "IASetVertexBuffers", SLOTS(1, 2, 1), SETS(DRAWN("IAVertexBuffers[{s}]", 3),
		{ "IAVertexBuffers[{s}].Stride", 4 }, { "IAVertexBuffers[{s}].Offset", 5 }) },
	{ "IASetIndexBuffer", SETS(DRAWN("IAIndexBuffer", 1), { "IAIndexBuffer.Format", 2 }, { "IAIndexBuffer.Offset", 3 }) },
	{ "RSSetState", ONE("RSState") },
	{ "RSSetViewports", SETS({ "RSViewports", 2 }) },
	{ "RSSetScissorRects", SETS({ "RSScissorRects", 2 }) },
	{ "OMSetRenderTargets*", .action = d3d_set_outputs, SLOTS(FROM_ZERO, 1, 1),
		SETS(DRAWN("OMRenderTargets[{s}]", 2), { "OMDepthStencilView", 3, 0, ITEM_DRAWN | ITEM_NESTS | SETS_NO_SLOT }) },
	{ "OMSetBlendState", SETS(DRAWN("OMBlendState", 1), { "OMBlendState.BlendFactor", 2 }, { "OMBlendState.SampleMask", 3 }) },
	{ "OMSetDepthStencilState", SETS(DRAWN("OMDepthStencilState", 1), { "OMDepthStencilState.StencilRef", 2 }) },
	{ "SOSetTargets", .action = d3d_set_targets, SLOTS(FROM_ZERO, 1, 1), SETS(DRAWN("SOTargets[{s}]", 2)) },
	{ "SetPredication", SETS(DRAWN("Predication", 1), { "Predication.PredicateValue", 2 }) },
	{ "ClearState", .action = d3d_clear_state, .flags = RULE_CHANGES },
	{ "ExecuteCommandList", .action = d3d_clear_state, .flags = RULE_CHANGES },
	{ "FinishCommandList", .action = d3d_clear_state, .flags = RULE_CHANGES },
	{ "SwapDeviceContextState", .action = d3d_forget_state, .flags = RULE_CHANGES },
	{ "Map", .action = d3d_map, .subject = 1 },
	{ "Unmap", .action = d3d_map, .subject = 1 },
	{ "UpdateSubresource*", FILLS(1) },
	{ "Copy*", FILLS(1) },
	{ "ResolveSubresource", FILLS(1) },
	{ "GenerateMips", FILLS(1) },
	{ "Clear*View*", FILLS(1) },
	{ 0 },
};

const struct call_rule d3d_output_views_rule = {
	"OMSetRenderTargetsAndUnorderedAccessViews", SLOTS(4, 5, 1), SETS(DRAWN("OMUnorderedAccessViews[{s}]", 6))
};

const struct call_rule d3d_object_rules[] = {
	{ "QueryInterface", .action = d3d_query_interface, .flags = RULE_NO_CONTEXT | RULE_IMMEDIATE },
	{ "Release", .action = d3d_release, .flags = RULE_NO_CONTEXT | RULE_IMMEDIATE },
	{ "SetPrivateData", .action = d3d_label, .flags = RULE_NO_CONTEXT | RULE_IMMEDIATE },
	{ "Apply", .action = d3d_apply_block, .flags = RULE_NO_CONTEXT | RULE_CHANGES },
	{ "Lock*", .action = d3d_map, .flags = RULE_NO_CONTEXT | RULE_IMMEDIATE },
	{ "Unlock*", .action = d3d_map, .flags = RULE_NO_CONTEXT | RULE_IMMEDIATE },
	{ "Map", .action = d3d_map, .flags = RULE_NO_CONTEXT | RULE_IMMEDIATE },
	{ "Unmap", .action = d3d_map, .flags = RULE_NO_CONTEXT | RULE_IMMEDIATE },
	{ "*Create*", .action = d3d_take_outputs, .flags = RULE_NO_CONTEXT | RULE_IMMEDIATE },
	{ "*Get*", .action = d3d_take_outputs, .flags = RULE_NO_CONTEXT | RULE_IMMEDIATE },
	{ "Enum*", .action = d3d_take_outputs, .flags = RULE_NO_CONTEXT | RULE_IMMEDIATE },
	{ "Open*", .action = d3d_take_outputs, .flags = RULE_NO_CONTEXT | RULE_IMMEDIATE },
	{ 0 },
};
/* clang-format on */
