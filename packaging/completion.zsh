#compdef raido
# Zsh completion for raido. Commands and options come from its --help.

local program=$words[1]
local -a choices
if ((CURRENT == 2)); then
  choices=(${(f)"$($program --help | sed -n 's/^  \([a-z-]*\)  */\1:/p')"})
  _describe command choices
elif [[ $PREFIX == -* ]]; then
  choices=(${(f)"$($program $words[2] --help 2>/dev/null |
    sed -n 's/^ *\(-., \)\?\(--[A-Za-z0-9-]*\).*/\2/p')"})
  compadd -a choices
else
  _files
fi
