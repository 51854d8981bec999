<author lang="en"><documents>
<document><![CDATA[night friend train arvo zig long night train my 2017]]></document>
<document><![CDATA[🌵 toque rain with my with old long the the :)]]></document>
<document><![CDATA[work 🌵 toque friend with good at again train long @demo]]></document>
<document><![CDATA[long #alfa night old today poutine so &amp;]]></document>
<document><![CDATA[toque long 🌵 long really today home https://example.org/p]]></document>
<document><![CDATA[toque so my again so 🌵 morning &amp;]]></document>
<document><![CDATA[home zig today rain at brekkie today !!!]]></document>
<document><![CDATA[train again morning toque friend #alfa work long so :)]]></document>
<document><![CDATA[zig new so poutine long new with long the :(]]></document>
<document><![CDATA[good old night good so servo zig night at !!!]]></document>
</documents></author>
