<author lang="en"><documents>
<document><![CDATA[so home morning #alfa old new arvo a a @demo]]></document>
<document><![CDATA[poutine morning train 🌵 with friend long morning good !!!]]></document>
<document><![CDATA[old today so toque home long #beta the https://example.org/p]]></document>
<document><![CDATA[loonie long work with good so 🌵 so https://example.org/p]]></document>
<document><![CDATA[loonie night so #alfa old home train work 2017]]></document>
<document><![CDATA[work long really new loonie 🌵 friend :(]]></document>
<document><![CDATA[with really friend #alfa toque the really good 2017]]></document>
<document><![CDATA[zig work my my brekkie friend today :(]]></document>
<document><![CDATA[the with rain 🌵 at toque night :)]]></document>
<document><![CDATA[again so zig poutine train night :)]]></document>
</documents></author>
