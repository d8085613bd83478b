---@meta earl.native.core
-- The C functions behind earl.core, and behind the methods of traces, results and handles.

---@class earl.FieldInfo
---@field name string
---@field description string
---@field cell "boolean"|"integer"|"seconds"|"number"|"string"|"object"
---@field target? string The type of the objects that it yields.
---@field list boolean

---@alias earl.Owner earl.Trace|earl.Result

---@class earl.native.core
---@field version string
---@field files table<string, string> The text of each embedded file, by its path.
---@field open fun(path: string, options?: earl.OpenOptions): earl.Trace
---@field close fun(owner: earl.Owner)
---@field class fun(value: any): string? The class of a userdata.
---@field methods fun(class: string): table The methods of a class, to which more may be added.
---@field types fun(): { name: string, description: string }[]
---@field fields fun(type_name: string): earl.FieldInfo[] The members of a type.
---@field field fun(type_name: string, path: string): earl.FieldInfo
---@field get fun(handle: any, path: string): any
---@field id fun(handle: any): integer
---@field owner fun(handle: any): earl.Owner
---@field object fun(owner: earl.Owner, type_name: string, id: integer): any The handle, or nil.
---@field cache fun(owner: earl.Owner): table A table that lasts as long as its owner.
---@field display fun(value: any): string Renders a value as the prompt would.
---@field fail fun(message: string): any Raises an error at the line of the user's code.
---@field hint fun(name: string, known: table<string, any>): string The end of a message about an unknown name, perhaps empty.
---@field misuse fun(message: string) Raises what the command line reports as wrong usage.
---@field unknown fun(what: string, noun: string, name: any, known: table<string, any>) Raises, with the nearest known name.
---@field before fun(trace: earl.Trace, time: number, location?: earl.Location): earl.Event?
---@field after fun(trace: earl.Trace, time: number, location?: earl.Location): earl.Event?
---@field queue fun(trace: earl.Trace, moment: earl.Event|number, sender?: integer, receiver?: integer): earl.Event[]
---@field under_way fun(trace: earl.Trace, moment: earl.Event|number): earl.Collective[]
---@field find fun(trace: earl.Owner, type_name: string, name: string): any
---@field is fun(event: earl.Event, kind: string): boolean
---@field stack fun(event: earl.Event): earl.Event[]
---@field inherited_stack fun(event: earl.Event): earl.Event[]
---@field record fun(event: earl.Event): table<string, any>
---@field attributes fun(event: earl.Event): table<string, any>
---@field values fun(event: earl.Event): table<string, number>
---@field counter_value fun(event: earl.Event, counter: earl.Counter): number?
---@field counter_change fun(visit: earl.Visit, counter: earl.Counter): number?
---@field location_of fun(communicator: earl.Communicator, rank: integer): earl.Location?
---@field rank_of fun(communicator: earl.Communicator, location: earl.Location): integer?
---@field read_property fun(property: earl.Property): any, any
---@field kinds fun(): string[], string[]
---@field value fun(result: earl.Result, metric: string, callpath?: earl.Callpath, location?: earl.Location): number
---@field by_location fun(result: earl.Result, metric: string, callpath?: earl.Callpath): number[]
---@field by_callpath fun(result: earl.Result, metric: string, location?: earl.Location): number[]
---@field metrics fun(result: earl.Result): table[]
---@field findings fun(result: earl.Result): table[]
---@field figures fun(result: earl.Result): table[]
local native = {}

return native
