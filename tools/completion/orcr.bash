# shellcheck shell=bash
# Completion of orcr for bash. See orcr-completion(1).
_orcr() {
  local words=() word line
  # bash makes three words of --flag=value.
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ $word == = ]] || words+=("$word")
  done
  word=${COMP_WORDS[COMP_CWORD]}
  [[ $word != = ]] || word=
  COMPREPLY=()
  while IFS= read -r line; do
    if [[ $line == :files ]]; then
      compopt -o default
    else
      printf -v line %q "${line%%$'\t'*}"
      COMPREPLY+=("$line")
    fi
  done < <("${1/#\~/$HOME}" completion candidates -- "${words[@]}" "$word" 2>/dev/null)
}
complete -F _orcr orcr
