# Completion of orcr for fish. See orcr-completion(1).
function __orcr_candidates
    set -l words (commandline -opc)
    set -l word (commandline -ct)
    set -l found ($words[1] completion candidates -- $words[2..] "$word" 2>/dev/null)
    if test "$found" = :files
        __fish_complete_path "$word"
    else
        string join \n -- $found
    end
end
complete -c orcr -f -k -a '(__orcr_candidates)'
