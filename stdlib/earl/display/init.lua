local display = {}
display.text, display.line = tostring, tostring
function display.printed(values)
  for i = 1, values.n do
    values[i] = tostring(values[i])
  end
  return table.concat(values, "\t")
end
display.results = display.printed
function display.text(value)
  return require("earl.core").class(value) or type(value)
end
return display
