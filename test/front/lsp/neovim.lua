-- Uses `dowse lsp` through Neovim's own client, and prints what that made of the answers as JSON.
local cmd = { vim.env.NODE, vim.env.DOWSE, "lsp" }
vim.cmd("edit main.js")
local config = { name = "dowse", cmd = cmd, root_dir = vim.fn.getcwd() }
local id = vim.lsp.start and vim.lsp.start(config) or vim.lsp.start_client(config)
vim.lsp.buf_attach_client(0, id)
assert(vim.wait(60000, function()
  local client = vim.lsp.get_client_by_id(id)
  return client and client.initialized
end))
local encoding = vim.lsp.get_client_by_id(id).offset_encoding

local function ask(method, params)
  local answer = vim.lsp.buf_request_sync(0, method, params, 60000)[id]
  if not answer.result and vim.inspect(answer):find("still being built") then return ask(method, params) end
  return assert(answer.result, vim.inspect(answer))
end

local function shown(items)
  return vim.tbl_map(function(item)
    return vim.fn.fnamemodify(item.filename, ":t") .. ":" .. item.lnum .. ":" .. item.col
  end, items)
end

local function names(symbols)
  return vim.tbl_map(function(symbol) return symbol.name end, symbols)
end

vim.api.nvim_buf_set_lines(0, 0, 0, false, { 'function unsaved() { "😀é", parseConfig(); }' })
vim.fn.search("parseConfig")
local at = vim.lsp.util.make_position_params(0, encoding)
local found = { definition = shown(vim.lsp.util.locations_to_items(ask("textDocument/definition", at), encoding)) }
at.context = { includeDeclaration = false }
found.references = shown(vim.lsp.util.locations_to_items(ask("textDocument/references", at), encoding))
found.outline = names(ask("textDocument/documentSymbol", { textDocument = at.textDocument }))
found.symbols = names(ask("workspace/symbol", { query = "parseConfgi" }))
io.stdout:write(vim.fn.json_encode(found))
