#compdef andon

_andon() {
    local -a offer
    offer=("${(@f)$(command andon complete zsh -- "${words[1,CURRENT-1]} $QIPREFIX$PREFIX" 2>/dev/null)}")
    case $offer[1] in
        files) compset -P '--[^=]#='; _files ;;
        folders) compset -P '--[^=]#='; _files -/ ;;
        *) shift offer; _describe -V andon offer -M 'm:{[:lower:][:upper:]}={[:upper:][:lower:]}' ;;
    esac
}

# Saved as _andon in a folder of fpath, this file is the function. Otherwise it was sourced.
if [[ $funcstack[1] == _andon ]]; then _andon "$@"; else compdef _andon andon; fi
