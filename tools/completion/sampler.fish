# Fish completion for sampler, which reads the line itself: see tools/commands/completion.h.

function __sampler_complete
    set -l words (commandline --tokenize --cut-at-cursor --current-process)
    set -l current (commandline --cut-at-cursor --current-token)
    set -l option (string match --regex -- '^--[^=]*=' "$current")
    set -l typed (string replace --regex -- '^--[^=]*=' '' "$current")
    set -l program (string replace --regex -- '^~' $HOME $words[1])
    set -l lines ($program --complete $words[2..] "$current" 2>/dev/null)
    set -l offers $lines[2..]

    switch "$lines[1]"
        case files
            set offers (__fish_complete_path "$typed")
        case folders
            set offers (__fish_complete_directories "$typed")
        case programs
            set offers (complete --do-complete "$typed")
    end
    string join -- \n "$option"$offers
end

complete --command sampler --no-files --arguments '(__sampler_complete)'
