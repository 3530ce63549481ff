-- Starts Raido's language server for Futhark files, in Neovim 0.11 or later.

vim.filetype.add({ extension = { fut = "futhark" } })

vim.lsp.config("raido", {
  cmd = { "raido", "lsp" },
  filetypes = { "futhark" },
  root_markers = { "futhark.pkg", ".git" },
  on_attach = function(client, buffer)
    vim.bo[buffer].commentstring = "-- %s"
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
    vim.lsp.completion.enable(true, client.id, buffer, { autotrigger = true })
  end,
})

vim.lsp.enable("raido")
