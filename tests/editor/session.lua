-- Corrects, inspects, evaluates, renames and formats a program, as a user of Neovim would.

local function wait_for(what, condition)
  assert(vim.wait(30000, condition, 10), "waited in vain for " .. what)
end

local function text_of(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\n")
end

local function has(text, part)
  return text:find(part, 1, true) ~= nil
end

local function open_main()
  if vim.lsp.config then
    dofile(vim.env.SET_UP)
    vim.cmd("edit main.fut")
    return
  end
  -- Debian's Neovim is older than the documented set-up.
  vim.cmd("edit main.fut")
  local client = vim.lsp.start_client({ cmd = { "raido", "lsp" }, root_dir = vim.fn.getcwd() })
  vim.lsp.buf_attach_client(0, client)
end

local function request(method, parameters)
  parameters.textDocument = { uri = vim.uri_from_bufnr(0) }
  local _, answer = next(vim.lsp.buf_request_sync(0, method, parameters, 30000))
  return assert(answer.result, method)
end

local function session()
  open_main()
  local main = vim.api.nvim_get_current_buf()
  wait_for("the error", function() return #vim.diagnostic.get(main) == 1 end)
  local fault = vim.diagnostic.get(main)[1]
  assert(vim.fn.getline(3):sub(fault.col + 1, fault.end_col) == "twise", "the error's place")

  vim.api.nvim_win_set_cursor(0, { 3, fault.col })
  vim.ui.select = function(items, _, choose) choose(items[1], 1) end
  vim.lsp.buf.code_action()
  wait_for("the fix", function() return #vim.diagnostic.get(main) == 0 end)

  vim.api.nvim_win_set_cursor(0, { 3, fault.col })
  vim.lsp.buf.hover()
  wait_for("the hover's window", function() return #vim.api.nvim_list_wins() == 2 end)
  local window = vim.api.nvim_list_wins()[2]
  assert(has(text_of(vim.api.nvim_win_get_buf(window)), "Twice as much."), "the hover")
  vim.api.nvim_win_close(window, true)

  if vim.lsp.inlay_hint then
    wait_for("a hint", function() return #vim.lsp.inlay_hint.get({ bufnr = main }) == 1 end)
  end

  local lens = request("textDocument/codeLens", {})[1].command
  vim.lsp.buf_request(0, "workspace/executeCommand", lens, function() end)
  wait_for("the example's value", function() return has(text_of(main), "-- 42") end)

  vim.api.nvim_win_set_cursor(0, { 4, fault.col })
  vim.lsp.buf.rename("double")
  wait_for("the new name", function() return has(text_of(main), "double 21") end)

  local edits = request("textDocument/formatting", { options = { tabSize = 2, insertSpaces = true } })
  vim.lsp.util.apply_text_edits(edits, main, vim.lsp.config and "utf-8" or "utf-16")

  vim.fn.search("double")
  vim.lsp.buf.definition()
  wait_for("the jump", function() return vim.fn.expand("%:t") == "base.fut" end)
  vim.cmd("wall")
end

local succeeded, reason = pcall(session)
if not succeeded then
  io.stderr:write(reason .. "\n")
end
vim.cmd(succeeded and "qall!" or "cquit")
