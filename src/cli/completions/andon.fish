# Completions for andon.
function __andon_complete
    set -l offer (command andon complete fish -- (commandline --current-process --cut-at-cursor | string collect) 2>/dev/null)
    switch "$offer[1]"
        case files
            # As for a command that fish knows nothing about.
            complete --do-complete "'' "(commandline --current-token --cut-at-cursor)
        case folders
            __fish_complete_directories
        case words
            string join \n -- $offer[2..]
    end
end

complete --command andon --erase
complete --command andon --no-files --keep-order --arguments '(__andon_complete)'
