%%FUNCTION%%() {
    local -a flags=(%%FLAGS%%)
    local -a presets=(%%PRESETS%%)
    local -a keys=(%%KEYS%%)
    local -a choices=(%%CHOICES%%)

    case $words[CURRENT-1] in
        -c | --config) _files ;;
        --preset) compadd -a presets ;;
        --completions) compadd bash zsh fish ;;
        --explain) compadd -- "${keys[@]%=}" ;;
        *)
            case $PREFIX in
                -*) compadd -a flags ;;
                *=*) compadd -a choices || { compset -P '*=' && _files } ;;
                *) compadd -S '' -a keys ;;
            esac
            ;;
    esac
}
compdef %%FUNCTION%% %%PROGRAM%%
