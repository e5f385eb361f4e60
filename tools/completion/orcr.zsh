#compdef orcr
# Completion of orcr for zsh. See orcr-completion(1).
_orcr() {
  local line
  local -a found
  for line in ${(f)"$(${~words[1]} completion candidates -- "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"}; do
    if [[ $line == :files ]]; then
      _files
      return
    fi
    line=${${line//\\/\\\\}//:/\\:}
    found+=("${line/$'\t'/:}")
  done
  _describe -V orcr found
}

# It is either loaded from fpath, or sourced.
if [[ $funcstack[1] == _orcr ]]; then _orcr "$@"; else compdef _orcr orcr; fi
