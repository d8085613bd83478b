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

-- Each block holds lines typed at the prompt, each followed by what it shows. A line of "…" alone
-- stands for any lines.
H.test("the tutorial shows what earl prints", function()
  local typed, expected = {}, {}
  for block in H.read("doc/tutorial.md"):gmatch("```text\n(earl> .-)```") do
    for line in block:gmatch("(.-)\n") do
      local code = line:match("^earl> (.*)")
      if code then
        typed[#typed + 1], expected[#expected + 1] = code, { "" }
      elseif line == "…" then
        table.insert(expected[#expected], "")
      else
        local parts = expected[#expected]
        parts[#parts] = parts[#parts] .. line .. "\n"
      end
    end
  end
  local script = H.write(
    H.temp(),
    table.concat(typed, "\nio.write('\\0') and nil\n") .. "\nio.write('\\0') and nil"
  )
  local folder = H.temp()
  local out, err = H.shell(
    ('mkdir %s && earl=$PWD && cd %s && COLUMNS=80 %s "$earl/%s" <%s'):format(
      H.quote(folder),
      H.quote(folder),
      H.command(),
      STENCIL,
      H.quote(script)
    )
  )
  H.equal(err, "")
  local i = 0
  for shown in out:gmatch("(.-)\0nil\n") do
    i = i + 1
    local parts = {}
    for j, part in ipairs(expected[i]) do
      parts[j] = part:gsub("%p", "%%%0")
    end
    assert(
      shown:find("^" .. table.concat(parts, ".-") .. "$"),
      ("%s shows:\n%s"):format(typed[i], shown)
    )
  end
  H.equal(i, #typed)
  assert(i >= 10, i)
end)
