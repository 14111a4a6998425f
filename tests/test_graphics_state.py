"""`state`, `blob` and the figures of frames."""
import random
import struct

from apitrace_builder import Struct, single, text
from graphics_builder import Calls, pointer
from scan_support import CALLS, FRAMES, KERNEL
from support import FIXTURES, ProgramTest

TEXTURE = "GL_TEXTURE0.GL_TEXTURE_BINDING_2D"
UNKNOWN = "unknown"


class StateTest(ProgramTest):
    def items(self, trace, at):
        path = trace.write(self.scratch / "calls.trace") if isinstance(trace, Calls) else trace
        return {item["name"]: item for item in self.objects("state", "--at", f"#{at}", path)}

    def values(self, trace, at):
        return {name: UNKNOWN if item.get("unknown") else item["value"] for name, item in self.items(trace, at).items()}

    def assert_state(self, trace, at, wanted):
        """None stands for an item that is left out."""
        values = self.values(trace, at)
        self.assertEqual({name: values.get(name) for name in wanted}, wanted)


class OpenGL(StateTest):
    def test_it_agrees_with_what_the_driver_answered(self):
        trace = FIXTURES / "graphics" / "good.trace"
        defaults = {"GL_ACTIVE_TEXTURE": "GL_TEXTURE0", "GL_BLEND_SRC_RGB": "GL_ONE", "GL_DEPTH_FUNC": "GL_LESS"}
        unknown, compared = [], 0
        for call in self.objects("dump", trace):
            if call["name"] == "glFlush":
                values, step = self.values(trace, call["number"]), call["number"]
            if call["name"] != "glGetIntegerv":
                continue
            name, answer = call["text"].split("pname = ")[1].rstrip(")").split(", params = &")
            if "TEXTURE_BINDING" in name or "SAMPLER" in name:
                name = f"{values.get('GL_ACTIVE_TEXTURE', 'GL_TEXTURE0')}.{name}"
            value = values.get(name, defaults.get(name, 0))
            if value == UNKNOWN:
                unknown.append((step, name))
                continue
            compared += 1
            got = call["fields"]["params"][0]
            wanted = self.enum_value(value) if isinstance(value, str) else int(value)
            self.assertEqual(got, wanted, f"{name} at #{step}: {answer}")
        self.assertEqual(compared, 11 * 16 - len(unknown))
        self.assertEqual(unknown, [(170, TEXTURE), (170, "GL_DEPTH_FUNC"), (193, "GL_BLEND"), (233, "GL_BLEND")])

    @staticmethod
    def enum_value(name):
        return {"GL_TEXTURE0": 0x84C0, "GL_TEXTURE2": 0x84C2, "GL_ONE": 1, "GL_SRC_ALPHA": 0x302, "GL_NEVER": 0x200,
                "GL_LESS": 0x201}[name]

    def test_the_wrong_texture_and_who_set_it(self):
        items = self.items(FRAMES, 835)
        self.assertEqual(items[TEXTURE], {"name": TEXTURE, "value": 3, "set_by": 833, "label": "font"})
        self.assertEqual(items["GL_BLEND"], {"name": "GL_BLEND", "value": False, "set_by": 814})
        self.assertEqual(items["GL_VIEWPORT"]["value"], [0, 0, 64, 64])
        self.assertEqual(len(items["uniform.model"]["value"]), 16)
        self.assertRegex(items["shader.GL_FRAGMENT_SHADER"]["value"], r"\A#version 120\nuniform sampler2D image;\n")
        self.assertEqual(self.items(FRAMES, 833)[TEXTURE]["set_by"], 827)
        self.assertRegex(self.output("state", "--at", "#835", FRAMES), rf'\n#833 +{TEXTURE} +3 "font"\n')
        self.assertIn(f"\n{TEXTURE},3,833,,font,", self.output("state", "--at", "#835", "-f", "csv", FRAMES))

    def test_each_thread_has_its_own_context(self):
        gl = Calls()
        first, second, third = map(pointer, (0x1000000, 0x2000000, 0x3000000))
        for context, share in ((first, None), (second, first), (third, None)):
            gl.glXCreateContext(dpy=None, shareList=share, result=context)
        gl.glXMakeCurrent(dpy=None, ctx=first, result=True)
        gl.glXMakeCurrent(dpy=None, ctx=second, result=True, thread=1)
        gl.glXMakeCurrent(dpy=None, ctx=third, result=False)
        gl.glEnable(cap="GL_BLEND")
        gl.bind(1)
        gl.bind(1, thread=1)
        gl.glTexParameteri(target="GL_TEXTURE_2D", pname="GL_TEXTURE_WRAP_S", param="GL_REPEAT", thread=1)
        here, there = gl.draw(), gl.draw(thread=1)
        gl.glXMakeCurrent(dpy=None, ctx=third, result=True)
        gl.bind(1)
        apart = gl.draw()
        gl.glXMakeCurrent(dpy=None, ctx=None, result=True)
        gl.glEnable(cap="GL_DITHER")
        nowhere = gl.draw()
        wrap = f"{TEXTURE}.GL_TEXTURE_WRAP_S"
        self.assert_state(gl, here, {"GL_BLEND": True, wrap: "GL_REPEAT"})
        self.assert_state(gl, there, {"GL_BLEND": None, wrap: "GL_REPEAT"})
        self.assertEqual(self.values(gl, apart), {TEXTURE: 1})
        self.assertEqual(self.values(gl, nowhere), {})
        self.assertIn("no current context", self.errors("state", "--at", f"#{nowhere}", self.scratch / "calls.trace", status=0))

    def test_a_deleted_object_is_unbound_only_within_reach(self):
        gl = Calls()
        for framebuffer in (1, 2):
            gl.glBindFramebuffer(target="GL_FRAMEBUFFER", framebuffer=framebuffer)
            gl.glFramebufferTexture(target="GL_FRAMEBUFFER", attachment="GL_DEPTH_STENCIL_ATTACHMENT", texture=5, level=0)
        gl.bind(5)
        gl.glTexParameteri(target="GL_TEXTURE_2D", pname="GL_TEXTURE_WRAP_S", param="GL_REPEAT")
        deletion = gl.glDeleteTextures(n=1, textures=[5])
        after = gl.glBindFramebuffer(target="GL_DRAW_FRAMEBUFFER", framebuffer=1)
        gl.bind(5)
        again = gl.draw()
        attachment = "GL_DRAW_FRAMEBUFFER_BINDING.GL_STENCIL_ATTACHMENT"
        items = self.items(gl, after)
        self.assertEqual([(items[name]["value"], items[name]["set_by"]) for name in (TEXTURE, attachment)], [(0, deletion)] * 2)
        items = self.items(gl, again)
        self.assertEqual((items[attachment]["value"], items[attachment]["deleted"]), (5, True))
        self.assertEqual([name for name in items if name.startswith(TEXTURE)], [TEXTURE])
        self.assertNotIn("deleted", items[TEXTURE])

    def test_a_program_keeps_what_it_was_linked_with(self):
        gl = Calls()
        gl.glCreateProgram(result=1)
        gl.glCreateShader(type="GL_VERTEX_SHADER", result=2)
        source = gl.glShaderSource(shader=2, count=2, string=[text(b"one\r\n"), text(b"two\x1b")], length=None)
        gl.glCompileShader(shader=2)
        gl.glShaderSource(shader=2, count=1, string=["never compiled"], length=None)
        gl.glAttachShader(program=1, shader=2)
        gl.glDeleteShader(shader=2)
        gl.glLinkProgram(program=1)
        gl.glUseProgram(program=1)
        gl.glUniform2f(location=3, v0=single(0.1), v1=single(2))
        gl.glUniform1i(location=9, v0=4)
        gl.glUniform1i(location=-1, v0=5)
        for location, name in ((3, "offset"), (4, "bones"), (5, "bones[1]")):
            gl.glGetUniformLocation(program=1, name=name, result=location)
        gl.glProgramUniform1fv(program=1, location=4, count=2, value=[1.0, 2.0])
        gl.glDeleteProgram(program=1)
        whole = gl.glUniform1f(location=5, v0=7.0)
        element = gl.glLinkProgram(program=1)
        relinked = gl.draw()
        self.assertEqual(self.values(gl, whole), {"GL_CURRENT_PROGRAM": 1, "shader.GL_VERTEX_SHADER": "one\r\ntwo\x1b",
                                                  "uniform.offset": [0.1, 2], "uniform.#9": 4, "uniform.bones": [1, 2]})
        self.assertEqual(self.items(gl, whole)["shader.GL_VERTEX_SHADER"]["set_by"], source)
        self.assertIn("| two\\x1b\n", self.output("state", "--at", f"#{whole}", self.scratch / "calls.trace"))
        self.assert_state(gl, element, {"uniform.bones": UNKNOWN, "uniform.bones[1]": 7})
        self.assertEqual(set(self.values(gl, relinked)), {"GL_CURRENT_PROGRAM", "shader.GL_VERTEX_SHADER"})

    def test_indexed_state(self):
        gl = Calls()
        gl.glViewportArrayv(first=0, count=2, v=[1, 2, 3, 4, 5, 6, 7, 8])
        gl.glEnableiOES(target="GL_BLEND", index=2)
        apart = gl.glViewport(x=0, y=0, width=9, height=9)
        gl.glDisable(cap="GL_BLEND")
        self.assertEqual(self.values(gl, apart), {"GL_VIEWPORT": [1, 2, 3, 4], "GL_VIEWPORT[1]": [5, 6, 7, 8], "GL_BLEND[2]": True})
        self.assertEqual(self.values(gl, gl.draw()), {"GL_VIEWPORT": [0, 0, 9, 9], "GL_BLEND": False})

    def test_a_list_makes_unknown_what_it_and_those_it_calls_may_set(self):
        gl = Calls()
        gl.glUseProgram(program=1)
        gl.glUniform1i(location=0, v0=1)
        gl.glDepthMask(flag="GL_TRUE")
        gl.bind(1)
        gl.glNewList(list=1, mode="GL_COMPILE")
        gl.glActiveTexture(texture="GL_TEXTURE1")
        gl.bind(2)
        gl.glUniform1i(location=0, v0=2)
        gl.glBindBuffer(target="GL_ARRAY_BUFFER", buffer=4)
        gl.glCallList(list=2)
        gl.glEndList()
        gl.glNewList(list=2, mode="GL_COMPILE_AND_EXECUTE")
        gl.glEnable(cap="GL_FOG")
        gl.glEndList()
        gl.glNewList(list=2, mode="GL_COMPILE")
        gl.glCullFace(mode="GL_BACK")
        gl.glCallList(list=1)
        gl.glEndList()
        call = gl.glCallList(list=1)
        kept = {"GL_CURRENT_PROGRAM": 1, "GL_DEPTH_WRITEMASK": True, "GL_ARRAY_BUFFER_BINDING": 4, "GL_FOG": True}
        self.assertEqual(self.values(gl, call), {**kept, TEXTURE: 1, "uniform.#0": 1})
        after = gl.draw()
        self.assertEqual(self.values(gl, after), {**kept, **dict.fromkeys(
            [TEXTURE, "uniform.#0", "GL_ACTIVE_TEXTURE", "GL_CULL_FACE_MODE"], UNKNOWN)})
        self.assertEqual(self.items(gl, after)[TEXTURE], {"name": TEXTURE, "value": None, "set_by": call, "unknown": True})

    def test_a_pop_makes_unknown_what_was_set_since_its_push(self):
        gl = Calls()
        gl.glEnable(cap="GL_DITHER")
        gl.glActiveTexture(texture="GL_TEXTURE1")
        gl.glPushAttrib(mask=0xFFFFF)
        gl.glActiveTexture(texture="GL_TEXTURE2")
        gl.glViewport(x=0, y=0, width=1, height=1)
        gl.glUseProgram(program=3)
        gl.glPopAttrib()
        gl.bind(7)
        self.assertEqual(self.values(gl, gl.draw()), {
            "GL_DITHER": True, "GL_VIEWPORT": UNKNOWN, "GL_CURRENT_PROGRAM": 3, "GL_ACTIVE_TEXTURE": "GL_TEXTURE1",
            "GL_TEXTURE1.GL_TEXTURE_BINDING_2D": 7})

    def test_calls_with_any_arguments_are_safe(self):
        names = ["glEnable", "glBindTexture", "glBindTextures", "glBindBuffersRange", "glNewList", "glEndList", "glCallList",
                 "glCallLists", "glPushAttrib", "glPopAttrib", "glDeleteTextures", "glUniform4fv", "glLinkProgram",
                 "glAttachShader", "glGetUniformLocation", "glObjectLabel", "glFramebufferTexture", "glViewportArrayv",
                 "glXMakeCurrent", "glXCreateContext", "glXDestroyContext", "glDeleteProgram", "glCreateShader", "memcpy",
                 "glMapBuffer", "glBindVertexArray", "glDeleteVertexArrays", "glUseProgram", "glVertexAttribPointer",
                 *(f"IDirect3DDevice9::{name}" for name in ("Release", "SetTexture", "BeginStateBlock", "EndStateBlock",
                                                            "QueryInterface", "Apply", "CreateTexture", "Reset"))]
        pick = random.Random(1)
        values = [None, 0, 1, 2, 3, -1, "{t", "GL_TEXTURE_2D", [], [1, 2], [None], b"x", 1.5, pointer(1), ...]
        gl = Calls()
        for _ in range(4000):
            fields = pick.sample(["texture", "program", "this", "ctx", "list", "ppOut", "array", "x"], pick.randrange(5))
            gl(pick.choice(names), result=pick.choice(values), **{field: pick.choice(values) for field in fields})
        self.assertTrue(any([self.items(gl, at) for at in range(499, 4000, 500)]))
        path = self.scratch / "calls.trace"
        self.assertEqual(self.objects("diff", "--calls", path, path), [])


class Direct3D(StateTest):
    def test_recordings(self):
        self.assert_state(self.unpack("apitrace/d3d9"), 31, {
            "RenderState.D3DRS_CULLMODE": "D3DCULL_NONE", "Texture[0]": 0x3AC5A0, "StreamSource[0].Stride": 16,
            "SamplerState[0].D3DSAMP_MINFILTER": "D3DTEXF_LINEAR", "FVF": None})
        self.assert_state(self.unpack("apitrace/d3d9"), 36, {"StreamSource[0].Stride": None, "VertexDeclaration": UNKNOWN})
        trace = self.unpack("apitrace/d3d11")
        self.assert_state(trace, 28, {"OMRenderTargets[0]": 0xC82080, "IAVertexBuffers[0].Stride": 16, "PSShader": 0xC82120,
                                      "IAPrimitiveTopology": "D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST"})
        self.assertEqual(self.values(trace, 28)["RSViewports"][0]["Width"], 64)
        self.assertRegex(self.values(trace, 28)["PSShader.Source"], r"\Aps_4_0\n")
        self.assertEqual(self.values(trace, 28)["OMBlendState.Desc"][0]["RenderTarget"][0]["SrcBlend"], "D3D11_BLEND_SRC_ALPHA")
        self.assertEqual(self.values(trace, 28)["OMRenderTargets[0].Resource"], 0xC82010)
        self.assertEqual(self.values(trace, 116), {})

    def test_slots_and_deferred_contexts(self):
        d3d, now, later = Calls(), pointer(0x100000), pointer(0x200000)
        views = [pointer(0x300000 + i) for i in range(3)]
        first = d3d("ID3D11DeviceContext::PSSetShaderResources", this=now, StartSlot=2, NumViews=3, ppViews=views)
        d3d("ID3D11DeviceContext::PSSetShaderResources", this=now, StartSlot=3, NumViews=1, ppViews=[None])
        d3d("ID3D11DeviceContext::RSSetState", this=later, pState=views[0])
        for count in (2, 1):
            d3d("ID3D11DeviceContext::OMSetRenderTargets", this=now, NumViews=count, ppViews=views[:count], pDepth=views[2])
        d3d("ID3D11DeviceContext::ExecuteCommandList", this=now, pCommandList=None, RestoreContextState=1)
        draw = d3d("ID3D11DeviceContext::ExecuteCommandList", this=now, pCommandList=None, RestoreContextState=0)
        cleared, deferred = (d3d("ID3D11DeviceContext::Draw", this=context) for context in (now, later))
        self.assertEqual(self.values(d3d, draw), {
            "PSShaderResources[2]": 0x300000, "PSShaderResources[3]": None, "PSShaderResources[4]": 0x300002,
            "OMRenderTargets[0]": 0x300000, "OMDepthStencilView": 0x300002})
        self.assertEqual(self.items(d3d, draw)["PSShaderResources[4]"]["set_by"], first)
        self.assertEqual(self.values(d3d, cleared), {})
        self.assertEqual(self.values(d3d, deferred), {"RSState": 0x300000})

    def test_unordered_access_views_share_the_slots_of_render_targets(self):
        d3d, context, keep = Calls(), pointer(0x100000), 0xFFFFFFFF

        def after(targets, start, views):
            def bound(addresses):
                return (keep, None) if addresses is keep else (len(addresses), [*map(pointer, addresses)] or None)

            (count, rtvs), (uav_count, uavs) = bound(targets), bound(views)
            rest = {} if start is None else {"UAVStartSlot": start, "NumUAVs": uav_count, "ppUAVs": uavs, "pCounts": None}
            d3d("ID3D11DeviceContext::OMSetRenderTargets" + "AndUnorderedAccessViews" * bool(rest), this=context,
                NumRTVs=count, ppRTVs=rtvs, pDepth=None, **rest)
            values = self.values(d3d, d3d("ID3D11DeviceContext::Draw", this=context))
            return {name[2] + name[-2]: value for name, value in values.items() if name.endswith("]")}

        self.assertEqual(after([10, 11], 2, [22, 23]), {"R0": 10, "R1": 11, "U2": 22, "U3": 23})
        self.assertEqual(after([10, 11, 12], 0, keep), {"R0": 10, "R1": 11, "R2": 12, "U3": 23})
        self.assertEqual(after(keep, 0, keep), {"R0": 10, "R1": 11, "R2": 12, "U3": 23})
        self.assertEqual(after(keep, 2, [32]), {"R0": 10, "R1": 11, "U2": 32})
        self.assertEqual(after(keep, 1, []), {"R0": 10, "R1": UNKNOWN})
        self.assertEqual(after([], 0, [40]), {"U0": 40})
        self.assertEqual(after([], 4, [44]), {"U4": 44})
        self.assertEqual(after([10], None, []), {"R0": 10})

    def test_state_blocks_constants_and_failures(self):
        d3d, device, block = Calls(), pointer(0x100000), pointer(0x200000)
        d3d("IDirect3DDevice9::SetVertexShaderConstantF", this=device, Start=4, pData=[*range(8)], Count=2, result="S_OK")
        d3d("IDirect3DDevice9::SetRenderState", this=device, State="D3DRS_ZENABLE", Value=1, result="S_OK")
        d3d("IDirect3DDevice9::SetRenderState", this=device, State="D3DRS_ZENABLE", Value=2, result="E_FAIL")
        d3d("IDirect3DDevice9::BeginStateBlock", this=device)
        d3d("IDirect3DDevice9::SetRenderState", this=device, State="D3DRS_ZENABLE", Value=3, result="S_OK")
        d3d("IDirect3DDevice9::EndStateBlock", this=device, ppSB=[block])
        apply = d3d("IDirect3DStateBlock9::Apply", this=block)
        constants = {"VertexShaderConstantF[4]": [0, 1, 2, 3], "VertexShaderConstantF[5]": [4, 5, 6, 7]}
        self.assertEqual(self.values(d3d, apply), {**constants, "RenderState.D3DRS_ZENABLE": 1})
        self.assertEqual(self.values(d3d, d3d("IDirect3DDevice9::DrawPrimitive", this=device)),
                         {**constants, "RenderState.D3DRS_ZENABLE": UNKNOWN})


class Checkpoints(StateTest):
    def checkpoints(self):
        return list(self.scratch.rglob("state-*.index"))

    def test_they_change_no_answer_and_are_replaced_if_damaged(self):
        places = [300, 1200, 835, 100, 1240]
        plain = [self.items(FRAMES, at) for at in places]
        self.assertEqual(self.checkpoints(), [])
        self.env["TRACENAV_SLICE_EVENTS"] = "7"
        self.assertEqual([self.items(FRAMES, at) for at in places], plain)
        file, = self.checkpoints()
        sound, inode = file.read_bytes(), file.stat().st_ino
        self.assertEqual([self.items(FRAMES, at) for at in places], plain)
        self.assertEqual(file.stat().st_ino, inode)
        root, = struct.unpack_from("<Q", sound, 24)
        for damaged in (sound[:60], sound[:48] + bytes(len(sound) - 48), sound[:48] + sound[48:root][::-1] + sound[root:]):
            file.write_bytes(damaged)
            self.assertEqual(self.items(FRAMES, 1240), plain[-1])
            self.assertNotEqual(file.read_bytes(), damaged)

    def test_too_many_live_objects_are_refused_and_dead_ones_cost_nothing(self):
        for deletes, status in ((True, 0), (False, 1)):
            gl = Calls()
            for first in range(1, 300_000, 50_000):
                gl.glGenLists(range=50_000, result=first)
                if deletes:
                    gl.glDeleteLists(list=first, range=50_000)
            gl.draw()
            last = gl.draw()
            errors = self.errors("state", "--at", f"#{last}", gl.write(self.scratch / "many.trace"), status=status)
            self.assertEqual("more than 48 MiB" in errors, not deletes)

    def test_thirty_thousand_textures_fit(self):
        gl = Calls()
        for texture in range(1, 30_001):
            gl.bind(texture)
            gl.glTexStorage2D(target="GL_TEXTURE_2D", levels=1, internalformat="GL_RGBA8", width=texture, height=1)
            gl.glTexParameteri(target="GL_TEXTURE_2D", pname="GL_TEXTURE_MIN_FILTER", param="GL_LINEAR_MIPMAP_LINEAR")
        gl.bind(7)
        self.assert_state(gl, gl.draw(), {f"{TEXTURE}.GL_TEXTURE_WIDTH": 7})

    def test_what_cannot_be_asked(self):
        self.assertIn("needs --at", self.errors("state", FRAMES, status=2))
        self.assertIn("no graphics calls", self.errors("state", "--at", "50%", CALLS, status=1))
        self.assertIn("no call at or after", self.errors("state", "--at", "#99999", FRAMES, status=1))


class Blobs(ProgramTest):
    def test_saving_and_printing(self):
        big = random.Random(0).randbytes(2_500_000)
        gl = Calls()
        gl.glBufferData(size=17, data=struct.pack("<2f2i", 1.5, -2, -7, 8) + b"\xff")
        gl.upload(name="wood", pInitialData=[Struct("S", [("pSysMem", part)]) for part in (b"small", big)])
        gl.draw()
        path, saved = gl.write(self.scratch / "calls.trace"), self.scratch / "saved"
        self.assertEqual(self.output("blob", "--at", "#0", "-f", "float", path).split()[:3], ["0000000", "1.5", "-2"])
        self.assertEqual(self.output("blob", "--at", "#0", "-f", "i32", path).split()[3:], ["-7", "8", "0000010", "0xff"])
        self.assertEqual(self.output("blob", "--at", "#0", "-f", "u16", path).split()[5], "65529")
        self.assertIn("0000010 ff ", self.output("blob", "--at", "#0", "-f", "hex", path))
        self.assertEqual(self.output("blob", "--at", "#1", "--field", "name", path), "wood")
        self.output("blob", "--at", "#1", "--field", "pInitialData[1]", "-o", saved, path)
        self.assertTrue(saved.read_bytes() == big)
        self.assertIn("--field: name, pInitialData[0].pSysMem, pInitialData[1].pSysMem", self.errors("blob", "--at", "#1", path, status=1))
        self.assertIn("#2 has no blob", self.errors("blob", "--at", "#2", path, status=1))
        before = path.read_bytes()
        self.errors("blob", "--at", "#0", "-o", path, path, status=1)
        self.assertTrue(path.read_bytes() == before)


class Frames(ProgramTest):
    def test_another_call_can_end_a_frame(self):
        def frames(*options):
            return self.objects("info", *options, FRAMES)[0]["frames"]

        self.assertEqual([frames(), frames("--frame-end", "glDrawArrays"), frames()], [48, 144, 48])
        first = self.objects("dump", "--frame-end", "glCl*", "--from", "f1", "--limit", 1, FRAMES)[0]
        self.assertEqual(self.objects("dump", "--from", f"#{first['number'] - 1}", "--limit", 1, FRAMES)[0]["name"], "glClear")
        self.assertIn("no call is named 'glFinnish'", self.errors("info", "--frame-end", "glFinnish", FRAMES, status=0))

    def test_the_configuration_can_name_that_call(self):
        config = self.scratch / "config" / "tracenav" / "config"
        config.parent.mkdir(parents=True)
        other = self.objects("info", KERNEL)
        config.write_text("set mouse off\nset frame-end glFinish\n Set  Frame-End\tglDraw*  # off screen\n")
        self.assertEqual([self.objects("info", *options, FRAMES)[0]["frames"]
                          for options in ([], ["--frame-end", "glXSwapBuffers"], ["--frame-end", ""])], [144, 48, 48])
        self.assertEqual(self.objects("info", KERNEL), other)
        config.write_text("set frame-end # which?\n")
        self.assertIn("config:1: 'set frame-end # which?': expected 'set frame-end CALL'", self.errors("info", FRAMES, status=1))
        self.assertEqual(self.objects("info", KERNEL), other)

    def test_the_table_of_frames(self):
        rows = {row["by"]["frame"]: row for row in self.objects("report", "--by", "frame", FRAMES)}
        self.assertEqual(rows[30], {"by": {"frame": 30}, "count": 20, "draws": 4, "uploaded": 0, "state_changes": 8})
        self.assertEqual(rows[31], {"by": {"frame": 31}, "count": 26, "draws": 4, "uploaded": 1024, "state_changes": 10})
        self.assertEqual([row["by"]["frame"] for row in self.objects("report", "--by", "frame", "--sort", "uploaded", FRAMES)][:2], [0, 31])
        for word in ("draws", "uploaded", "state_changes"):
            sums = {row["by"]["frame"]: row["sum"] for row in self.objects("report", "--by", "frame", "--of", word, FRAMES)}
            self.assertEqual(sums, {frame: row[word] for frame, row in rows.items()})
        self.assertEqual(set(self.objects("report", "--spans", "frame", "--by", "frame", FRAMES)[0]), {"by", "count"})
        self.assertEqual(self.output("dump", "--count", "--where", "uploaded > 1000", FRAMES), "4\n")
