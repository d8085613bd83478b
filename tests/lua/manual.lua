-- The pages that are written from the source, and the tutorial.
local H = require "harness"

local STENCIL = H.fixture("stencil")

local function manual(form)
  return (H.shell(("%s %s %s"):format(H.emulator, H.quote(H.build .. "/manual"), form)))
end

H.test("the written pages are current", function()
  for path, text in pairs({
    ["doc/commands.md"] = manual("markdown"),
    ["doc/earl.1"] = manual("man"),
    ["tools/completion.bash"] = manual("bash"),
    ["doc/reference.md"] = H.output("run", "tools/reference.lua"),
  }) do
    assert(H.read(path) == text, path .. " is out of date; run `make docs`")
  end
end)

H.test("bash completes commands, options and their values", function()
  local function offered(...)
    local script =
      'source tools/completion.bash; COMP_WORDS=(earl "$@"); COMP_CWORD=$#; _earl; echo "${COMPREPLY[*]}"'
    return (H.shell(("bash -c %s bash %s"):format(H.quote(script), table.concat({ ... }, " "))))
  end
  H.equal(offered("e"), "eval export\n")
  H.equal(offered("analyze", "x", "--pr"), "--predict\n")
  H.equal(offered("export", "--pr"), "--process\n")
  H.equal(offered("export", "--format", "c"), "csv chrome\n")
  H.equal(offered("info", "--reader", "=", "l"), "libotf2\n")
  H.equal(offered("info", "e"), "\n")
end)

-- Each block holds lines typed at the prompt, each followed by what it shows.
H.test("the tutorial shows what earl prints", function()
  local typed, expected = {}, {}
  for block in H.read("doc/tutorial.md"):gmatch("```text\n(earl> .-)```") do
    for line in block:gmatch(".-\n") do
      local code = line:match("^earl> (.*)")
      if code then
        -- The echo marks where each output starts, and as it yields nil, `_` stays.
        typed[#typed + 1] = ("io.write(%q) and nil\n%s"):format(line:sub(1, -2), code)
      end
      expected[#expected + 1] = code and line:sub(1, -2) .. "nil\n" or line
    end
  end
  assert(#typed >= 10, #typed)
  local folder, script = H.quote(H.temp()), H.quote(H.write(H.temp(), table.concat(typed)))
  local out, err = H.shell(
    ('mkdir %s && trace=$PWD/%s && cd %s && COLUMNS=80 %s "$trace" <%s'):format(
      folder,
      STENCIL,
      folder,
      H.command(),
      script
    )
  )
  H.equal(err, "")
  local i = 0
  for line in out:gmatch(".-\n") do
    i = i + 1
    H.equal(line, expected[i], "doc/tutorial.md")
  end
  H.equal(i, #expected)
end)
