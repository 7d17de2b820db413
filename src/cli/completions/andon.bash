# Completions for andon. This also runs in bash 3.2, which macOS has.
_andon() {
    local kind word request=("${COMP_LINE:0:COMP_POINT}")
    # A list is only read, so its words need no quoting.
    [[ ${COMP_TYPE-} == 63 ]] || request+=("$2")
    COMPREPLY=()
    {
        read -r kind
        while IFS= read -r word; do COMPREPLY+=("$word"); done
    } < <(command andon complete bash -- "${request[@]}" 2>/dev/null)
    case $kind in
        files) compopt -o default 2>/dev/null ;;
        folders) compopt -o dirnames 2>/dev/null ;;
    esac
    return 0
}

if ((BASH_VERSINFO[0] < 4)); then complete -o default -F _andon andon; else complete -F _andon andon; fi
