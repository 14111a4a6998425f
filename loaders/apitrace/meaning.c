#include "loaders/apitrace/meaning.h"

#include <fnmatch.h>
#include <stdbool.h>
#include <string.h>

#include "lib/macros.h"

/* Shell patterns. The first that matches counts. Direct3D methods are "Interface::Method". */
static const struct rule {
	const char *pattern;
	enum call_meaning meaning;
} rules[] = {
	{ "glXSwapBuffers", MEANS_FRAME_END },
	{ "glXSwapBuffersMscOML", MEANS_FRAME_END },
	{ "eglSwapBuffers", MEANS_FRAME_END },
	{ "eglSwapBuffersWithDamageEXT", MEANS_FRAME_END },
	{ "eglSwapBuffersWithDamageKHR", MEANS_FRAME_END },
	{ "wglSwapBuffers", MEANS_FRAME_END },
	{ "wglSwapLayerBuffers", MEANS_FRAME_END },
	{ "wglSwapMultipleBuffers", MEANS_FRAME_END },
	{ "CGLFlushDrawable", MEANS_FRAME_END },
	{ "glFrameTerminatorGREMEDY", MEANS_FRAME_END },
	{ "IDirect3DDevice[89]::Present", MEANS_FRAME_END },
	{ "IDirect3DDevice9Ex::Present", MEANS_FRAME_END },
	{ "IDirect3DDevice9Ex::PresentEx", MEANS_FRAME_END },
	{ "IDirect3DSwapChain9::Present", MEANS_FRAME_END },
	{ "IDirect3DSwapChain9Ex::Present", MEANS_FRAME_END },
	{ "IDirect3DDevice9::GetRenderTargetData", MEANS_FRAME_END },
	{ "IDirect3DDevice9Ex::GetRenderTargetData", MEANS_FRAME_END },
	{ "IDXGISwapChain*::Present*", MEANS_FRAME_END },
	{ "IDXGIDecodeSwapChain*::Present*", MEANS_FRAME_END },

	{ "glPushDebugGroup", MEANS_GROUP_PUSH },
	{ "glPushDebugGroupKHR", MEANS_GROUP_PUSH },
	{ "glPushGroupMarkerEXT", MEANS_GROUP_PUSH },
	{ "D3DPERF_BeginEvent", MEANS_GROUP_PUSH },
	{ "ID3DUserDefinedAnnotation::BeginEvent", MEANS_GROUP_PUSH },
	{ "glPopDebugGroup", MEANS_GROUP_POP },
	{ "glPopDebugGroupKHR", MEANS_GROUP_POP },
	{ "glPopGroupMarkerEXT", MEANS_GROUP_POP },
	{ "D3DPERF_EndEvent", MEANS_GROUP_POP },
	{ "ID3DUserDefinedAnnotation::EndEvent", MEANS_GROUP_POP },

	{ "glDebugMessageInsert*", MEANS_MARKER },
	{ "glInsertEventMarkerEXT", MEANS_MARKER },
	{ "glStringMarkerGREMEDY", MEANS_MARKER },
	{ "D3DPERF_SetMarker", MEANS_MARKER },
	{ "ID3DUserDefinedAnnotation::SetMarker", MEANS_MARKER },

	{ "gl*DrawArrays*", MEANS_DRAW },
	{ "gl*DrawElements*", MEANS_DRAW },
	{ "gl*DrawRangeArrays*", MEANS_DRAW },
	{ "gl*DrawRangeElements*", MEANS_DRAW },
	{ "gl*DrawMeshArrays*", MEANS_DRAW },
	{ "gl*DrawMeshElements*", MEANS_DRAW },
	{ "glClear", MEANS_DRAW },
	{ "glClear[A-Z][A-Z]*", MEANS_DRAW },
	{ "glEnd", MEANS_DRAW },
	{ "glEnd[A-Z][A-Z]*", MEANS_DRAW },
	{ "glCallList*", MEANS_DRAW },
	{ "glDrawPixels*", MEANS_DRAW },
	{ "glDrawTransformFeedback*", MEANS_DRAW },
	{ "glBlitFramebuffer", MEANS_DRAW },
	{ "glBlitFramebuffer[A-Z][A-Z]*", MEANS_DRAW },
	{ "glRect*", MEANS_DRAW },
	{ "glEvalMesh[12]*", MEANS_DRAW },
	{ "IDirect3DDevice*::Draw*Primitive*", MEANS_DRAW },
	{ "IDirect3DDevice*::Draw*Patch", MEANS_DRAW },
	{ "IDirect3DDevice*::Clear", MEANS_DRAW },
	{ "IDirect3DViewport*::Clear", MEANS_DRAW },
	{ "IDirect3DViewport*::Clear2", MEANS_DRAW },
	{ "ID3D10Device*::Draw*", MEANS_DRAW },
	{ "ID3D10Device*::ExecuteCommandList", MEANS_DRAW },
	{ "ID3D11DeviceContext*::Draw*", MEANS_DRAW },
	{ "ID3D11DeviceContext*::ExecuteCommandList", MEANS_DRAW },

	{ "glGetError", MEANS_ERROR_QUERY },
	{ "glGetString", MEANS_ROUTINE },
	{ "glGetStringi", MEANS_ROUTINE },
	{ "glIs[A-Z]*", MEANS_ROUTINE },
	{ "glXGetProcAddress*", MEANS_ROUTINE },
	{ "glXGetClientString", MEANS_ROUTINE },
	{ "glXGetConfig", MEANS_ROUTINE },
	{ "glXGetCurrent*", MEANS_ROUTINE },
	{ "glXGetFBConfigAttrib*", MEANS_ROUTINE },
	{ "glXIsDirect", MEANS_ROUTINE },
	{ "glXQueryExtension", MEANS_ROUTINE },
	{ "glXQueryExtensionsString", MEANS_ROUTINE },
	{ "glXQueryVersion", MEANS_ROUTINE },
	{ "eglGetProcAddress", MEANS_ROUTINE },
	{ "eglGetConfigAttrib", MEANS_ROUTINE },
	{ "eglQueryString", MEANS_ROUTINE },
	{ "wglGet*ProcAddress", MEANS_ROUTINE },
	{ "wglDescribePixelFormat", MEANS_ROUTINE },
	{ "wglGetCurrentContext", MEANS_ROUTINE },
	{ "wglGetCurrentDC", MEANS_ROUTINE },
	{ "wglGetExtensionsString*", MEANS_ROUTINE },
	{ "wglGetPixelFormat*", MEANS_ROUTINE },
	{ "CGLGetCurrentContext", MEANS_ROUTINE },
	{ "IDirect3D[89]*::CheckDeviceFormat", MEANS_ROUTINE },
	{ "IDirect3D[89]*::EnumAdapterModes", MEANS_ROUTINE },
	{ "IDirect3D[89]*::GetAdapterModeCount", MEANS_ROUTINE },
	{ "IDirect3D[89]*::GetDeviceCaps", MEANS_ROUTINE },
	{ "ID3D1[01]Device*::CheckFormatSupport", MEANS_ROUTINE },
	{ "ID3D1[01]Device*::CheckMultisampleQualityLevels", MEANS_ROUTINE },
};

static const struct {
	const char *guid, *name;
} interfaces[] = {
	{ "00000000-0000-0000-c000-000000000046", "IID_IUnknown" },
	{ "b18b10ce-2649-405a-870f-95f777d4313a", "IID_IDirect3DDevice9Ex" },
	{ "54ec77fa-1377-44e6-8c32-88fd5f44c84c", "IID_IDXGIDevice" },
	{ "77db970f-6276-48ba-ba28-070143b4392c", "IID_IDXGIDevice1" },
	{ "2411e7e1-12ac-4ccf-bd14-9798e8534dc0", "IID_IDXGIAdapter" },
	{ "29038f61-3839-4626-91fd-086879011a05", "IID_IDXGIAdapter1" },
	{ "7b7166ec-21c7-44ae-b21a-c9ae321ae369", "IID_IDXGIFactory" },
	{ "770aae78-f26f-4dba-a829-253c83d1b387", "IID_IDXGIFactory1" },
	{ "50c83a1c-e072-4c48-87b0-3630fa36a6d0", "IID_IDXGIFactory2" },
	{ "035f3ab4-482e-4e50-b41f-8a7f8bd8960b", "IID_IDXGIResource" },
	{ "cafcb56c-6ac3-4889-bf47-9e23bbd260ec", "IID_IDXGISurface" },
	{ "310d36a0-d2e7-4c0a-aa04-6a9d23b8886a", "IID_IDXGISwapChain" },
	{ "9b7e4c0f-342c-4106-a19f-4f2704f689f0", "IID_ID3D10Device" },
	{ "9b7e4c04-342c-4106-a19f-4f2704f689f0", "IID_ID3D10Texture2D" },
	{ "db6f6ddb-ac77-4e88-8253-819df9bbf140", "IID_ID3D11Device" },
	{ "a04bfb29-08ef-43d6-a49c-a9bdbdcbe686", "IID_ID3D11Device1" },
	{ "c0bfa96c-e089-44fb-8eaf-26f8796190da", "IID_ID3D11DeviceContext" },
	{ "bb2c6faa-b5fb-4082-8e6b-388b8cfa90e1", "IID_ID3D11DeviceContext1" },
	{ "6f15aaf2-d208-4e89-9ab4-489535d34f9c", "IID_ID3D11Texture2D" },
	{ "b2daad8b-03d4-4dbf-95eb-32ab4b63d0ab", "IID_ID3DUserDefinedAnnotation" },
};

/* Most patterns fail within their plain start, which is much cheaper to compare. */
bool name_matches(const char *pattern, const char *name)
{
	for (; *pattern != '*' && *pattern != '['; pattern++, name++) {
		if (*pattern != *name || !*name)
			return *pattern == *name;
	}
	return !fnmatch(pattern, name, 0);
}

enum call_meaning meaning_of_function(const char *name, const char *frame_end)
{
	if (frame_end && name_matches(frame_end, name))
		return MEANS_FRAME_END;
	for (size_t i = 0; i < COUNT_OF(rules); i++) {
		if (name_matches(rules[i].pattern, name))
			return frame_end && rules[i].meaning == MEANS_FRAME_END ? MEANS_NOTHING
										: rules[i].meaning;
	}
	return MEANS_NOTHING;
}

const char *meaning_of_guid(const char *guid)
{
	for (size_t i = 0; i < COUNT_OF(interfaces); i++) {
		if (!strcmp(interfaces[i].guid, guid))
			return interfaces[i].name;
	}
	return NULL;
}
