function %%FUNCTION%%
    set -l flags %%FLAGS%%
    set -l presets %%PRESETS%%
    set -l keys %%KEYS%%
    set -l choices %%CHOICES%%

    set -l word (commandline -ct)
    switch (commandline -opc)[-1]
        case -c --config
            __fish_complete_path "$word"
        case --preset
            printf '%s\n' $presets
        case --completions
            printf '%s\n' bash zsh fish
        case --explain
            string trim -r -c = -- $keys
        case '*'
            switch "$word"
                case '-*'
                    printf '%s\n' $flags
                case '*=*'
                    printf '%s\n' $choices
                case '*'
                    printf '%s\n' $keys
            end
    end
end
complete -c %%PROGRAM%% -f -a '(%%FUNCTION%%)'
